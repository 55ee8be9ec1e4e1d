// Drives the page in Chromium. TERRACE names the binary that writes it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const folder = mkdtempSync(join(tmpdir(), "terrace-page-"));
/** Script errors, and requests for anything but the page. @type {string[]} */
const faults = [];

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
  assert.deepEqual(faults, []);
});

/**
 * @param {string} sql
 * @param {string[]} question
 */
async function open(sql, ...question) {
  const file = join(folder, "lineage.html");
  writeFileSync(join(folder, "load.sql"), sql);
  execFileSync(process.env.TERRACE ?? "terrace", ["-C", folder, "lineage", ...question, "-o", file], { stdio: "pipe" });
  const page = await browser.newPage();
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  return page;
}

const SHOP = `create table ods.orders (price double comment '单价', quantity int, \`<i>&x%\` int) comment '<i>订单</i>';
  create table dwd.sales as select price * quantity as amount from ods.orders where \`<i>&x%\` = 1;
  create table ads.total as select sum(amount) as amount from dwd.sales;
  insert into ads.total select amount from ads.total;`;

test("a click leads from a table to its columns, and from a column along its value", async () => {
  const page = await open(SHOP);
  assert.deepEqual(await page.locator(".lane").allTextContents(), ["ODS 贴源 1", "DWD 明细 1", "ADS 应用 1"]);
  await page.locator("main").getByText("sales").click();
  await page.locator("aside").getByText("amount", { exact: true }).click();
  await page.locator("aside").getByText("price * quantity").first().waitFor();
  assert.equal(await page.locator("main path").count(), 4);
  await page.goBack();
  await page.locator("aside").getByText("Rows decided by").waitFor();
});

test("search finds comments, and markup in names stays text", async () => {
  const page = await open(SHOP, "ods.orders");
  await page.getByText("<i>订单</i>").waitFor();
  await page.getByText("<i>&x%").click();
  await page.getByText("Influences (1)").waitFor();
  assert.equal(await page.locator("i").count(), 0);
  await page.getByRole("searchbox").fill("单价");
  await page.getByRole("searchbox").press("Enter");
  await page.getByRole("heading", { name: "ods.orders.price" }).waitFor();
});

test("of 2,000 tables, one opens with only its neighbours", async () => {
  const loads = Array.from({ length: 1999 }, (_, n) => `insert into t${n + 1} select a from t${n};`);
  const page = await open(loads.join("\n"));
  assert.equal(await page.locator(".table").count(), 2000);
  await page.getByText("default.t1500").click();
  await page.getByText("11 of 2000 tables").waitFor();
  await page.getByRole("combobox").selectOption("1");
  assert.equal(await page.locator(".table").count(), 3);
});
