//! Which preset describes a set of tables best.

use terrace_sql::TableName;

use crate::layer::is_scratch_name;
use crate::read::{PRESETS, preset_layers};
use crate::{Layer, layer_by_name};

/// A preset must give a layer to one table in this many. In real warehouses about one in three has a standard prefix.
const RAREST: usize = 5;

#[derive(Clone, Debug)]
pub struct PresetFit {
    pub name: &'static str,
    pub layers: Vec<Layer>,
    /// How many tables it gives a layer.
    pub layered: usize,
    /// How many of those end in a suffix that their layer lists, which tells apart presets with the same layers.
    suffixed: usize,
}

impl PresetFit {
    /// `none` if no other fits.
    pub fn best(tables: &[&TableName]) -> Self {
        let lasting = tables.iter().filter(|name| !is_scratch_name(name)).count();
        let [none, others @ ..] = PRESETS.map(|preset| Self::of(preset, tables));
        let fitting = others.into_iter().filter(|fit| fit.layered > 0 && fit.layered * RAREST >= lasting);
        fitting.rev().max_by_key(|fit| (fit.layered, fit.suffixed)).unwrap_or(none)
    }

    pub(crate) fn names() -> Vec<&'static str> {
        PRESETS.map(|(name, _)| name).into()
    }

    fn of(preset: (&'static str, &'static str), tables: &[&TableName]) -> Self {
        let layers = preset_layers(preset).unwrap_or_default();
        let suffixed = tables.iter().filter_map(|name| Some(has_listed_suffix(layer_by_name(&layers, name)?, name)));
        let suffixed: Vec<bool> = suffixed.collect();
        let layered = suffixed.len();
        Self { name: preset.0, layers, layered, suffixed: suffixed.into_iter().filter(|&it| it).count() }
    }
}

fn has_listed_suffix(layer: &Layer, name: &TableName) -> bool {
    let suffix = name.table.rsplit_once('_').map(|(_, suffix)| suffix);
    layer.table_names.as_ref().zip(suffix).is_some_and(|(template, suffix)| template.lists(suffix))
}
