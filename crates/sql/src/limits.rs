//! How large and how deep input may be.

pub const MAX_FILE_BYTES: usize = 16 << 20;

/// Of one statement, after its variables are filled.
pub const MAX_STATEMENT_BYTES: usize = 4 << 20;

/// Brackets, `CASE`s and nested types inside one another.
pub const MAX_NESTING: usize = 128;

/// Levels of a syntax tree. `a OR b OR c` and `… UNION ALL …` add one for each operator.
pub const MAX_DEPTH: usize = 1000;

/// The `INSERT`s that share one `FROM`. Each gets a copy of it.
pub const MAX_INSERTS: usize = 128;

/// The stack that it takes to copy, compare or walk the deepest tree.
const DEEP_STACK_BYTES: usize = 24 << 20;

/// Runs `work` with such a stack, whatever the thread has left.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(DEEP_STACK_BYTES, 2 * DEEP_STACK_BYTES, work)
}

/// Whether this thread's own stack is enough for [`with_stack`], with room to spare for its callers.
pub fn has_deep_stack() -> bool {
    stacker::remaining_stack().is_some_and(|left| left > 2 * DEEP_STACK_BYTES)
}
