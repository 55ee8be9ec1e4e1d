//! Name resolution and the task graph.
