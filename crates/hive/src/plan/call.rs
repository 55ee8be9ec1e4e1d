//! Function calls: plain, aggregate and window.

use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::expr::{AggregateFunction, AggregateFunctionParams, WindowFunction};
use datafusion::logical_expr::{Expr, WindowFrame, ident};
use sqlparser::ast::{self, FunctionArg, FunctionArgExpr, FunctionArgumentClause, FunctionArguments, NullTreatment};
use terrace_sql::Type;

use super::scope::{Binder, Place, name_parts};
use super::select::own_name;
use super::window::Over;
use crate::aggregates::{self, Options};
use crate::error::{Result, invalid, refuse, refuse_any};
use crate::functions::{self, Call, HIGHER_ORDER};
use crate::typed::Typed;

/// What stands between a call's brackets.
#[derive(Default)]
pub(super) struct Arguments<'a> {
    pub list: &'a [FunctionArg],
    distinct: bool,
    nulls: Option<NullTreatment>,
}

impl<'a> Arguments<'a> {
    fn of(function: &'a ast::Function) -> Result<Self> {
        refuse_any(&[
            (!function.within_group.is_empty(), "WITHIN GROUP"),
            (function.parameters != FunctionArguments::None, "a call with two lists of arguments"),
        ])?;
        let inside = match &function.args {
            FunctionArguments::None => return Ok(Self::default()),
            FunctionArguments::List(inside) => inside,
            FunctionArguments::Subquery(_) => return invalid("a subquery as an argument needs brackets of its own"),
        };
        let nulls = match &inside.clauses[..] {
            [] => function.null_treatment,
            [FunctionArgumentClause::IgnoreOrRespectNulls(nulls)] => Some(*nulls),
            [.., clause] => return refuse(format!("`{clause}` inside {}", function.name)),
        };
        Ok(Self {
            list: &inside.args,
            distinct: inside.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct),
            nulls,
        })
    }

    /// For a function that is neither an aggregate nor a window function.
    pub fn plain(function: &'a ast::Function) -> Result<Self> {
        let arguments = Self::of(function)?;
        if arguments.distinct || arguments.nulls.is_some() || function.filter.is_some() || function.over.is_some() {
            functions::lookup(&function_name(function))?;
            return invalid(format!("{} takes no DISTINCT, IGNORE NULLS, FILTER or OVER", function.name));
        }
        Ok(arguments)
    }
}

pub(super) fn function_name(function: &ast::Function) -> String {
    name_parts(&function.name).join(".")
}

impl Binder<'_, '_> {
    pub fn call(&mut self, function: &ast::Function) -> Result<Typed> {
        let name = function_name(function);
        if aggregates::is_known(&name) {
            return self.aggregate_call(&name, function);
        }
        let list = Arguments::plain(function)?.list;
        if HIGHER_ORDER.contains(&&*name) {
            return self.higher_order(&name, list);
        }
        if !matches!(&*name, "grouping" | "grouping_id") {
            functions::lookup(&name)?;
        }
        let (names, args): (Vec<_>, Vec<_>) = self.named_arguments(list)?.into_iter().unzip();
        match &*name {
            "grouping" if args.len() == 1 => self.grouping_id(args)?.cast(&Type::TinyInt, self.clock),
            "grouping" => invalid("grouping takes 1 argument"),
            "grouping_id" => self.grouping_id(args),
            "struct" => functions::make_struct(names, args),
            _ => functions::call(&name, args, self.clock),
        }
    }

    pub fn arguments(&mut self, list: &[FunctionArg]) -> Result<Vec<Typed>> {
        Ok(self.named_arguments(list)?.into_iter().map(|(_, value)| value).collect())
    }

    /// The arguments, each with its name if it is a column.
    fn named_arguments(&mut self, list: &[FunctionArg]) -> Result<Vec<(Option<String>, Typed)>> {
        let mut args = Vec::new();
        for arg in list {
            let columns = match arg {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => {
                    args.push((own_name(expr).map(|name| name.value.clone()), self.bind(expr)?));
                    continue;
                }
                FunctionArg::Unnamed(FunctionArgExpr::Wildcard) => self.star(None)?,
                FunctionArg::Unnamed(FunctionArgExpr::QualifiedWildcard(table)) => self.star(Some(table))?,
                other => return refuse(format!("the argument `{other}`")),
            };
            args.extend(columns.into_iter().map(|field| (Some(field.name), field.value)));
        }
        Ok(args)
    }

    fn aggregate_call(&mut self, name: &str, function: &ast::Function) -> Result<Typed> {
        let Arguments { list, distinct, nulls } = Arguments::of(function)?;
        let windowed = function.over.is_some();
        if !if windowed { self.place.windows } else { self.place.aggregates } {
            return invalid(format!("{name} cannot be used in {}; compute it in a subquery", self.place.name));
        }
        let inside = match windowed {
            true => Place { aggregates: self.place.aggregates, ..Place::plain("a window function") },
            false => Place::plain("an aggregate"),
        };
        let (args, filter, over) = self.within(inside, |binder| {
            let args = match list {
                [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)] if name == "count" && !distinct => {
                    vec![Typed::int(1)]
                }
                [FunctionArg::Unnamed(FunctionArgExpr::QualifiedWildcard(table))] if name == "count" && !distinct => {
                    return invalid(format!("count({table}.*) is not supported; write count(*), or count a column"));
                }
                _ => binder.arguments(list)?,
            };
            let filter = function.filter.as_deref().map(|filter| binder.condition(filter)).transpose()?;
            Ok((args, filter, function.over.as_ref().map(|window| binder.over(window)).transpose()?))
        })?;
        let input_order = if windowed { Vec::new() } else { self.input_order.to_vec() };
        let options =
            Options { distinct, ignore_nulls: nulls == Some(NullTreatment::IgnoreNulls), windowed, input_order };
        let Typed { expr, kind } = aggregates::call(Call::new(name, args, self.clock), options)?;
        let expr = expr.transform_up(|part| self.set_aside(name, part, filter.as_ref(), over.as_ref()))?.data;
        Ok(Typed::new(expr, kind))
    }

    /// One Hive function can be several of DataFusion's, as `avg` is a sum and a count. Each gets a column.
    fn set_aside(
        &mut self,
        name: &str,
        part: Expr,
        filter: Option<&Expr>,
        over: Option<&Over>,
    ) -> Result<Transformed<Expr>> {
        let call = match (part, over) {
            (Expr::AggregateFunction(AggregateFunction { func, mut params }), _) => {
                params.filter =
                    params.filter.map(|own| *own).into_iter().chain(filter.cloned()).reduce(Expr::and).map(Box::new);
                match over {
                    None => Expr::AggregateFunction(AggregateFunction { func, params }),
                    Some(over) => {
                        let AggregateFunctionParams { args, distinct, filter, .. } = params;
                        let mut call = WindowFunction::new(func, args);
                        (call.params.distinct, call.params.filter) = (distinct, filter);
                        place_over(call, over)
                    }
                }
            }
            (Expr::WindowFunction(_), _) if filter.is_some() => return refuse(format!("FILTER on {name}")),
            (Expr::WindowFunction(call), Some(over)) => self.window_call(*call, over),
            (Expr::WindowFunction(_), None) => return invalid(format!("{name} needs an OVER clause")),
            (other, _) => return Ok(Transformed::no(other)),
        };
        let calls = if over.is_some() { &mut self.windows } else { &mut self.aggregates };
        let at = calls.iter().position(|(known, _)| *known == call).unwrap_or_else(|| {
            calls.push((call, self.planner.fresh(name)));
            calls.len() - 1
        });
        Ok(Transformed::yes(ident(&calls[at].1)))
    }

    fn window_call(&self, call: WindowFunction, over: &Over) -> Expr {
        if call.fun.name().ends_with("_value") {
            return place_over(call, over);
        }
        // Hive numbers the rows of a sorted subquery in their order, if OVER gives none.
        let inherits = over.order_by.is_empty() && self.grouping.is_empty() && !call.fun.name().contains("rank");
        let order_by = if inherits { self.input_order } else { &over.order_by }.to_vec();
        // These functions have no frame, and a frame of rows is the cheapest.
        let frame = WindowFrame::new((!order_by.is_empty()).then_some(true));
        place_over(call, &Over { partition_by: over.partition_by.clone(), order_by, frame })
    }
}

fn place_over(mut call: WindowFunction, over: &Over) -> Expr {
    call.params.partition_by = over.partition_by.clone();
    call.params.order_by = over.order_by.clone();
    call.params.window_frame = over.frame.clone();
    call.into()
}
