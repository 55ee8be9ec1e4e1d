//! From a folder to a [`Project`]: settings first, then DDL, then the YAML that is checked against it.

mod chain;
mod columns;
mod ddl;
mod load;
mod node;
mod origin;
mod preset;
mod rule;
mod rule_kinds;
mod settings;
mod table;
mod walk;
mod yaml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use terrace_sql::{Diagnostic, Source, Span, TableName, Variables, nearest};

use self::ddl::Declared;
use self::preset::Preset;
use self::settings::Settings;
use self::yaml::{Mistakes, YamlFile};
use crate::{Calendar, Project, ScriptFile, Table, When};

const SETTINGS_FILE: &str = "terrace.yaml";

/// What reading a table needs to know of its project.
struct Context<'a> {
    calendar: &'a Calendar,
    preset: &'a Preset<'a>,
    /// Stand-ins, for trying out SQL and paths.
    variables: Variables,
}

/// `state` overrides the setting of that name.
pub(crate) fn project(folder: &Path, state: Option<PathBuf>) -> Result<Project, Vec<Diagnostic>> {
    let mistakes = Mistakes::default();
    let project = read(folder, state, &mistakes);
    let mistakes = mistakes.into_sorted();
    project.filter(|_| mistakes.is_empty()).ok_or(mistakes)
}

fn read(folder: &Path, state: Option<PathBuf>, mistakes: &Mistakes) -> Option<Project> {
    let root = mistakes.keep(find_root(folder))?;
    let source = mistakes.keep(Source::read(&root.join(SETTINGS_FILE), SETTINGS_FILE))?;
    let file = YamlFile::parse(source, mistakes)?;
    let mut documents = file.documents();
    let empty = || Diagnostic::new("terrace.yaml is empty").at(file.source.whole()).help("add `name: my-warehouse`");
    let settings = Settings::read(mistakes.keep(documents.next().ok_or_else(empty))?)?;
    if let Some(second) = documents.next() {
        second.reject("terrace.yaml holds a second document", "remove the `---`; tables belong in tables/*.yaml");
    }

    let own_state = root.join(settings.state.as_deref().unwrap_or(Path::new(".terrace")));
    let state = state.and_then(|state| std::path::absolute(state).ok()).unwrap_or_else(|| own_state.clone());
    let state_folders = [&state, &own_state].into_iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    let found = walk::walk(&root, settings.exclude.clone(), state_folders, mistakes);

    let preset_file = Preset::file(settings.preset, mistakes)?;
    let preset = Preset::read(&preset_file)?;
    let mut declared = ddl::declared(&found.scripts, &settings.timeless_variables(), mistakes);
    declared.tables.values_mut().for_each(|table| table::apply_defaults(table, &preset.layers));
    let context = Context { calendar: &settings.calendar, preset: &preset, variables: settings.trial_variables() };
    add_yaml(&mut declared, found.tables, &context, mistakes);

    Some(Project {
        scripts: scripts(found.scripts, &settings),
        root,
        name: settings.name,
        state,
        timezone: settings.timezone,
        calendar: settings.calendar,
        tables: declared.tables,
        views: declared.views,
        layers: preset.layers,
        own_variables: settings.variables,
    })
}

fn find_root(folder: &Path) -> Result<PathBuf, Diagnostic> {
    let root = folder.canonicalize().map_err(|error| {
        Diagnostic::new(format!("cannot open the folder {}: {error}", folder.display()))
            .help("give -C the folder that holds terrace.yaml")
    })?;
    let way_out = match root.ancestors().find(|folder| folder.join(SETTINGS_FILE).exists()) {
        Some(found) if found == root => return Ok(root),
        _ if root.join("terrace.yml").exists() => "rename terrace.yml to terrace.yaml".to_owned(),
        Some(above) => format!("the project seems to be {0}; run there, or pass -C {0}", above.display()),
        None => "write one that says `name: my-warehouse`, or point -C at a project".to_owned(),
    };
    Err(Diagnostic::new(format!("there is no terrace.yaml in {}", root.display())).help(way_out))
}

fn add_yaml(declared: &mut Declared, files: Vec<Arc<Source>>, context: &Context<'_>, mistakes: &Mistakes) {
    let mut described: BTreeMap<TableName, Span> = BTreeMap::new();
    for file in files.into_iter().filter_map(|source| YamlFile::parse(source, mistakes)) {
        for fields in file.documents().filter_map(|document| document.fields(&table::KEYS, &[])) {
            let Some(node) = fields.require("table", "db.name") else { continue };
            let Some(name) = node.table_name() else { continue };
            if let Some(first) = described.insert(name.clone(), node.span()) {
                let twice = Diagnostic::new(format!("{name} is described twice")).at(node.span());
                mistakes.add(twice.also(first, "the first time").help("put all of it in one document"));
            } else if declared.views.contains_key(&name) {
                let way_out = "remove it, or make the view a table with `load: {from: {sql: …}}`";
                fields.forbid(["load", "external", "rules"], &format!("{name}, which is a view"), way_out);
            } else {
                let table = declared.tables.entry(name.clone()).or_insert_with(|| {
                    let mut table = Table::new(name, node.span());
                    table::apply_defaults(&mut table, &context.preset.layers);
                    table
                });
                table.span = node.span();
                table::apply_yaml(table, &fields, context);
            }
        }
    }
}

fn scripts(sources: Vec<Arc<Source>>, settings: &Settings<'_>) -> Vec<ScriptFile> {
    let mut scripts: Vec<_> = sources.into_iter().map(|source| ScriptFile { source, when: When::Always }).collect();
    for (path, node, when) in &settings.tasks {
        if let Some(script) = scripts.iter_mut().find(|script| script.source.path == *path) {
            script.when = *when;
        } else if !(path.ends_with(".sql") || path.ends_with(".hql")) && path.contains('.') {
            let way_out = "name a .sql or .hql file; for a table's load, put `when` in the table's YAML";
            node.key().reject(format!("`{path}` is not a kind of script that is supported yet"), way_out);
        } else {
            let near = nearest(path, scripts.iter().map(|script| script.source.path.as_str()));
            let usual = "write its path from the project's folder, and see that it is not excluded";
            let way_out = near.map_or(usual.to_owned(), |near| format!("did you mean `{near}`?"));
            node.key().reject(format!("the project has no script `{path}`"), way_out);
        }
    }
    scripts
}
