//! From a folder to a [`Project`] or a [`Survey`]: settings first, then DDL, then the YAML that is checked against it.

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

use terrace_sql::{Diagnostic, Source, Span, TableName, Variables, fill, nearest};

use self::ddl::Declared;
use self::preset::Preset;
pub(crate) use self::preset::{PRESETS, preset_layers};
use self::settings::{Settings, Task};
use self::walk::Walk;
use self::yaml::{Mistakes, YamlFile};
use crate::{Calendar, Project, ScriptFile, Survey, SurveyedFile, Table, When};

pub(crate) const SETTINGS_FILE: &str = "terrace.yaml";
const MISNAMED_SETTINGS_FILE: &str = "terrace.yml";

/// A run must refuse whatever it cannot carry out. Lineage only reads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Run,
    Lineage,
}

/// What reading a table needs to know of its project.
struct Context<'a> {
    purpose: Purpose,
    calendar: &'a Calendar,
    preset: &'a Preset<'a>,
    /// Stand-ins, for trying out SQL and paths.
    variables: Variables,
}

/// `state` overrides the setting of that name.
pub(crate) fn project(folder: &Path, state: Option<PathBuf>) -> Result<Project, Vec<Diagnostic>> {
    let mistakes = Mistakes::default();
    let project = read_project(folder, state, &mistakes);
    let mistakes = mistakes.into_sorted();
    project.filter(|_| mistakes.is_empty()).ok_or(mistakes)
}

pub(crate) fn survey(folder: &Path, state: Option<PathBuf>) -> Result<Survey, Vec<Diagnostic>> {
    let mistakes = Mistakes::default();
    match read_survey(folder, state, &mistakes) {
        Some(survey) => Ok(Survey { problems: mistakes.into_sorted(), ..survey }),
        None => Err(mistakes.into_sorted()),
    }
}

fn read_project(folder: &Path, state: Option<PathBuf>, mistakes: &Mistakes) -> Option<Project> {
    let root = mistakes.keep(open_folder(folder).and_then(require_settings))?;
    let file = YamlFile::parse(mistakes.keep(Source::read(&root.join(SETTINGS_FILE), SETTINGS_FILE))?, mistakes)?;
    let settings = settings(&file, Purpose::Run)?;
    let (project, sources) = model(root, state, &settings, Purpose::Run, mistakes)?;
    let tasks = tasks(&sources, &settings, Purpose::Run);
    let script = |(source, task): (_, Option<&Task<'_>>)| ScriptFile { source, when: when(task) };
    Some(Project { scripts: sources.into_iter().zip(tasks).map(script).collect(), ..project })
}

fn read_survey(folder: &Path, state: Option<PathBuf>, mistakes: &Mistakes) -> Option<Survey> {
    let root = mistakes.keep(open_folder(folder))?;
    let is_configured = [SETTINGS_FILE, MISNAMED_SETTINGS_FILE].iter().any(|name| root.join(name).exists());
    let source = match is_configured {
        true => require_settings(root.clone()).and_then(|root| Source::read(&root.join(SETTINGS_FILE), SETTINGS_FILE)),
        false => Ok(Source::new(SETTINGS_FILE, "name: ''")),
    };
    let file = YamlFile::parse(mistakes.keep(source)?, mistakes)?;
    let mut settings = settings(&file, Purpose::Lineage).filter(|_| mistakes.is_empty())?;
    if !is_configured {
        settings.name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    }
    let (project, sources) = model(root, state, &settings, Purpose::Lineage, mistakes)?;
    let variables = settings.timeless_variables();
    let tasks = tasks(&sources, &settings, Purpose::Lineage);
    let filled = |args: &Vec<Span>| args.iter().map(|arg| fill(arg, &variables).text).collect();
    let file = |(source, task): (_, Option<&Task<'_>>)| SurveyedFile {
        source,
        when: when(task),
        args: task.and_then(|task| task.args.as_ref()).map(filled),
    };
    let files = sources.into_iter().zip(tasks).map(file).collect();
    Some(Survey { project, is_configured, dialect: settings.dialect, files, variables, problems: Vec::new() })
}

fn settings<'a>(file: &'a YamlFile<'a>, purpose: Purpose) -> Option<Settings<'a>> {
    let mut documents = file.documents();
    let empty = || Diagnostic::new("terrace.yaml is empty").at(file.source.whole()).help("add `name: my-warehouse`");
    let settings = Settings::read(file.mistakes.keep(documents.next().ok_or_else(empty))?, purpose)?;
    if let Some(second) = documents.next() {
        second.reject("terrace.yaml holds a second document", "remove the `---`; tables belong in tables/*.yaml");
    }
    Some(settings)
}

/// The project without its scripts, and their texts.
fn model(
    root: PathBuf,
    state: Option<PathBuf>,
    settings: &Settings<'_>,
    purpose: Purpose,
    mistakes: &Mistakes,
) -> Option<(Project, Vec<Arc<Source>>)> {
    let own_state = root.join(settings.state.as_deref().unwrap_or(Path::new(".terrace")));
    let state = state.and_then(|state| std::path::absolute(state).ok()).unwrap_or_else(|| own_state.clone());
    let state_folders = [&state, &own_state].into_iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    let found = Walk { root: root.clone(), purpose, exclude: settings.exclude.clone(), state_folders }.read(mistakes);

    let preset_file = Preset::file(settings.preset, mistakes)?;
    let preset = Preset::read(&preset_file)?;
    let mut declared = match purpose {
        Purpose::Run => ddl::declared(&found.scripts, &settings.timeless_variables(), mistakes),
        Purpose::Lineage => Declared::default(),
    };
    declared.tables.values_mut().for_each(|table| table::apply_defaults(table, &preset.layers));
    let variables = settings.trial_variables();
    let context = Context { purpose, calendar: &settings.calendar, preset: &preset, variables };
    add_yaml(&mut declared, found.tables, &context, mistakes);

    let project = Project {
        root,
        name: settings.name.clone(),
        state,
        timezone: settings.timezone,
        calendar: settings.calendar.clone(),
        scripts: Vec::new(),
        tables: declared.tables,
        views: declared.views,
        layers: preset.layers,
        own_variables: settings.variables.clone(),
    };
    Some((project, found.scripts))
}

fn open_folder(folder: &Path) -> Result<PathBuf, Diagnostic> {
    folder.read_dir().and_then(|_| folder.canonicalize()).map_err(|error| {
        Diagnostic::new(format!("cannot open the folder {}: {error}", folder.display()))
            .help("give -C the project's folder")
    })
}

fn require_settings(root: PathBuf) -> Result<PathBuf, Diagnostic> {
    let way_out = match root.ancestors().find(|folder| folder.join(SETTINGS_FILE).exists()) {
        Some(found) if found == root => return Ok(root),
        _ if root.join(MISNAMED_SETTINGS_FILE).exists() => "rename terrace.yml to terrace.yaml".to_owned(),
        Some(above) => format!("the project seems to be {0}; run there, or pass -C {0}", above.display()),
        None => "write one with `terrace init`, or point -C at a project".to_owned(),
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

/// Each script's entry under `tasks`.
fn tasks<'a>(sources: &[Arc<Source>], settings: &'a Settings<'a>, purpose: Purpose) -> Vec<Option<&'a Task<'a>>> {
    let paths = || sources.iter().map(|source| source.path.as_str());
    let mut entries = vec![None; sources.len()];
    for task @ Task { path, node, .. } in &settings.tasks {
        let is_other_kind = !(path.ends_with(".sql") || path.ends_with(".hql")) && path.contains('.');
        if let Some(position) = paths().position(|found| found == path) {
            entries[position] = Some(task);
        } else if is_other_kind && purpose == Purpose::Run {
            let way_out = "name a .sql or .hql file; for a table's load, put `when` in the table's YAML";
            node.key().reject(format!("`{path}` is not a kind of script that is supported yet"), way_out);
        } else {
            let usual = "write its path from the project's folder, and see that it is not excluded";
            let way_out = nearest(path, paths()).map_or(usual.to_owned(), |near| format!("did you mean `{near}`?"));
            node.key().reject(format!("the project has no script `{path}`"), way_out);
        }
    }
    entries
}

fn when(task: Option<&Task<'_>>) -> When {
    task.map_or(When::Always, |task| task.when)
}
