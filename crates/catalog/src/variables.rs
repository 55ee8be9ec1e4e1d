//! The variables that every project has, and its own.

use terrace_sql::{Diagnostic, Span, Variables, fill};

use crate::{BatchDate, DateFormat, Project};

impl Project {
    /// For every date at once: `${date}` and `${date-1}` stay as they are, so that they can be told apart.
    pub fn symbolic_variables(&self) -> Variables {
        let (today, format) = (self.today(), self.calendar.format().clone());
        let symbol = move |name: &str| {
            let (shift, pattern) = name.split_once(':').map_or((name, None), |(shift, it)| (shift, Some(it.trim())));
            let pattern = pattern.map(|pattern| format!(":{pattern}")).unwrap_or_default();
            spell_date(name, today, &format).map(|_| format!("${{{}{pattern}}}", shift.replace(' ', "")))
        };
        variables(&self.own_variables, move |name| environment(name).or_else(|| symbol(name)))
    }

    pub fn has_variables_of(&self, other: &Project) -> bool {
        let [own, others] = [self, other].map(|it| it.own_variables.iter().map(|(name, value)| (name, value.text())));
        own.eq(others)
    }
}

/// `own` are filled in order, so each may use those before it. One that uses a variable with no value has none.
pub(crate) fn variables(
    own: &[(String, Span)],
    built_in: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
) -> Variables {
    let mut variables = Variables::computed(built_in);
    for (name, value) in own {
        let filled = fill(value, &variables);
        if filled.problems.is_empty() {
            variables.set(name, filled.text);
        }
    }
    variables
}

/// The value of `env:X`.
pub(crate) fn environment(name: &str) -> Option<String> {
    std::env::var(name.strip_prefix("env:")?).ok()
}

/// The value of `date`, which may be followed by `-1` or `+1`, and then by `:yyyyMM`.
pub(crate) fn spell_date(name: &str, date: BatchDate, default: &DateFormat) -> Option<String> {
    let rest = name.strip_prefix("date")?;
    let (shift, format) = match rest.split_once(':') {
        Some((shift, pattern)) => (shift, &DateFormat::new(pattern.trim()).ok()?),
        None => (rest, default),
    };
    let periods = match shift.replace(' ', "") {
        shift if shift.is_empty() => 0,
        shift if shift.starts_with(['+', '-']) => shift.parse().ok()?,
        _ => return None,
    };
    Some(format.spell(date.plus(periods).start()))
}

/// `${date:YYYYMM}` has no value because of its pattern, so that is what the way out should speak of.
pub(crate) fn explain_date(problem: Diagnostic) -> Diagnostic {
    let pattern = problem.span.as_ref().and_then(|span| span.text().strip_prefix("${date")?.split_once(':'));
    match pattern.and_then(|(_, pattern)| DateFormat::new(pattern.strip_suffix('}')?).err()) {
        Some(cause) => problem.help(cause),
        None => problem,
    }
}
