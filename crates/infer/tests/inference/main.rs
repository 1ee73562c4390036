//! Tests of the planner and the updates, through whole models.

mod chains;
mod closed_forms;
mod far_parts;
mod harness;
mod joint_distribution;
mod plans;
mod random_formulas;
mod random_models;
