//! Rules to measures to verdicts.
