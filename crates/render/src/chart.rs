//! A measure over time, with the band in which it was expected, as SVG.

use std::error::Error;
use std::ops::Range;

use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// Twice the size at which it is meant to be shown, because plotters rounds to whole units.
const SIZE: (u32, u32) = (840, 300);
const DATE_LABELS: usize = 5;

const LINE: RGBColor = RGBColor(0x0B, 0x62, 0xB0);
const BAND: RGBColor = RGBColor(0xD3, 0xE6, 0xF8);
const BREACH: RGBColor = RGBColor(0xB4, 0x23, 0x18);
const GRID: RGBColor = RGBColor(0xE3, 0xE8, 0xED);
const LABEL: RGBColor = RGBColor(0x5D, 0x6B, 0x78);

pub struct Chart<'a> {
    /// One for each period, oldest first.
    pub points: Vec<ChartPoint>,
    /// Spells the numbers of the axis.
    pub spell: &'a dyn Fn(f64) -> String,
}

#[derive(Clone, Debug, Default)]
pub struct ChartPoint {
    pub label: String,
    /// `None` leaves a gap in the line.
    pub value: Option<f64>,
    /// The ends of the expected band. One that is `None` is open; with neither there is no band.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub is_breach: bool,
}

impl ChartPoint {
    fn has_band(&self) -> bool {
        self.low.or(self.high).is_some()
    }
}

impl Chart<'_> {
    /// An `<svg>` element that scales to its width. `None` if there is nothing that can be drawn.
    pub fn svg(&self) -> Option<String> {
        let mut svg = String::new();
        self.draw(&mut svg, self.span()?).ok()?;
        Some(svg)
    }

    /// Room for the values, and for the band as far as it is near them: a far bound would flatten the line.
    fn span(&self) -> Option<Range<f64>> {
        let (least, most) = self.points.iter().filter_map(|point| point.value).minmax().into_option()?;
        let reach = 2.0 * (most - least).max(least.abs()).max(most.abs());
        let bounds = self.points.iter().flat_map(|point| [point.low, point.high]).flatten();
        let near = bounds.filter(|bound| (least - reach..=most + reach).contains(bound));
        let (low, high) = near.chain([least, most]).minmax().into_option()?;
        // The axis cannot tell numbers apart that differ only in their last digits.
        let margin = ((high - low) * 0.08).max(high.abs() * 1e-6);
        let margin = if high > low && margin > 1e-6 { margin } else { (high.abs() * 0.05).max(1.0) };
        (high - low + 2.0 * margin).is_finite().then_some(low - margin..high + margin)
    }

    fn draw(&self, svg: &mut String, span: Range<f64>) -> Result<(), Box<dyn Error>> {
        let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        let font = ("sans-serif", 27).into_font().color(&LABEL);
        let mut chart = ChartBuilder::on(&area)
            .margin_top(12)
            .margin_right(44)
            .margin_bottom(44)
            .y_label_area_size(104)
            .build_cartesian_2d(-0.5..self.points.len() as f64 - 0.5, span.clone())?;

        let placed: Vec<(f64, &ChartPoint)> = (0..).map(f64::from).zip(&self.points).collect();
        for run in placed.split(|(_, point)| !point.has_band()).filter(|run| !run.is_empty()) {
            let outline = band_outline(run, &span);
            chart.draw_series([Polygon::new(outline.clone(), BAND.filled())])?;
            // Where one value alone is expected, the band is only its edge.
            chart.draw_series([PathElement::new(outline, BAND.stroke_width(8))])?;
        }
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .y_labels(5)
            .bold_line_style(GRID.stroke_width(2))
            .axis_style(TRANSPARENT)
            .label_style(font.clone())
            .y_label_formatter(&|value| (self.spell)(*value))
            .draw()?;
        for run in placed.split(|(_, point)| point.value.is_none()).filter(|run| run.len() > 1) {
            let line = run.iter().filter_map(|(x, point)| Some((*x, point.value?)));
            chart.draw_series(LineSeries::new(line, LINE.stroke_width(3)))?;
        }
        chart.draw_series(placed.iter().filter_map(|(x, point)| {
            let (radius, colour) = if point.is_breach { (8, BREACH) } else { (4, LINE) };
            Some(Circle::new((*x, point.value?), radius, colour.filled()))
        }))?;
        // Counted from the end, so that the newest date is always named.
        for (x, point) in placed.iter().rev().step_by(placed.len().div_ceil(DATE_LABELS)) {
            let (across, down) = chart.backend_coord(&(*x, span.start));
            area.draw_text(&point.label, &font.pos(Pos::new(HPos::Center, VPos::Top)), (across, down + 12))?;
        }
        Ok(area.present()?)
    }
}

/// Along the top and back along the bottom. It reaches half a period past each end, so that one date has a width.
fn band_outline(run: &[(f64, &ChartPoint)], span: &Range<f64>) -> Vec<(f64, f64)> {
    let (first, last) = (run[0], run[run.len() - 1]);
    let wide = [&[(first.0 - 0.5, first.1)], run, &[(last.0 + 0.5, last.1)]].concat();
    let within = |bound: Option<f64>, open: f64| bound.unwrap_or(open).clamp(span.start, span.end);
    let top = wide.iter().map(|(x, point)| (*x, within(point.high, span.end)));
    top.chain(wide.iter().rev().map(|(x, point)| (*x, within(point.low, span.start)))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw(values: &[Option<f64>], low: Option<f64>) -> Option<String> {
        let point = |&value| ChartPoint { label: "<b>".into(), value, low, ..ChartPoint::default() };
        Chart { points: values.iter().map(point).collect(), spell: &|value| value.to_string() }.svg()
    }

    #[test]
    fn a_missing_date_is_a_gap_and_labels_stay_text() {
        let svg = draw(&[Some(1.0), Some(2.0), None, Some(4.0), Some(3.0)], Some(0.0)).unwrap();
        assert_eq!(svg.matches(r##"stroke="#0B62B0""##).count(), 2);
        assert_eq!((svg.matches("<circle").count(), svg.matches("<polygon").count()), (4, 1));
        assert!(svg.contains("&lt;b&gt;") && !svg.contains("<b>"));
    }

    #[test]
    fn flat_tiny_and_huge_values_are_drawn_or_left_out() {
        for pair in [[0.0, 0.0], [1e18, 1e18], [1e18, 1e18 + 256.0], [1e-300, 2e-300], [-5.0, 1e200]] {
            assert!(draw(&pair.map(Some), Some(f64::MIN)).is_some(), "{pair:?}");
        }
        assert_eq!(draw(&[Some(f64::MIN), Some(f64::MAX)], None), None);
        assert_eq!(draw(&[None], Some(1.0)), None);
    }
}
