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

/// Runs `work` with the stack that it takes to copy, compare or walk the deepest tree, whatever the thread has left.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    const NEEDED: usize = 24 << 20;
    stacker::maybe_grow(NEEDED, 2 * NEEDED, work)
}
