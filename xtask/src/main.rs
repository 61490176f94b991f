//! The experiments and chores of the workspace.

fn main() {}
