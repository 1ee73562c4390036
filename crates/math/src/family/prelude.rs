//! What the file of a family needs.

pub(super) use super::Family;
pub(super) use super::distribution::{Distribution, Terms, numeric_only};
pub(super) use super::interval::{Ends, ln_hazard_interval};
pub(super) use super::rules::{Domain, Parameter, Rule, Subject};
pub(super) use super::scalar::Univariate;
pub(super) use crate::array::matrix::{self, Buffer};
pub(super) use crate::real::{
    complement, ln_beta, ln_choose, ln_factorial, ln_gamma_ratio, positive_part,
};
pub(super) use crate::special::{LN_PI, LN_SQRT_2PI, Tails, beta_tails, gamma_tails};
pub(super) use crate::{ArrayFunction, Real, Unary, random};
pub(super) use rand::Rng;
pub(super) use std::f64::consts::LN_2;
