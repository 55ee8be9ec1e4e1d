//! A report in each format. Every format escapes users' text in its own way, so that it stays text.

mod html;
mod junit;
mod markdown;
mod summary;
mod workbook;
