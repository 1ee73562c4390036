//! Probabilities and densities against values computed by mpmath with 60 digits.

use crate::{INFINITY, close, generator};
use gibbous_math::Family::{self, *};

/// The family, the two ends, the parameters and the log probability.
const REFERENCES: &[(Family, f64, f64, &[f64], f64)] = &[
    (Normal, 40.0, INFINITY, &[0.0, 1.0], -804.6084420137538),
    (Normal, -1001.0, -1000.0, &[0.0, 1.0], -500007.82669481216),
    (Normal, -INFINITY, 9.0, &[0.0, 1.0], -1.1285884059538405e-19),
    (Gamma, 2000.0, INFINITY, &[3.5, 1.0], -1982.1974672975282),
    (Gamma, 0.0, 1.0, &[500.0, 2.0], -2266.7528682068496),
    (Gamma, 1.0, INFINITY, &[0.001, 0.001], -5.065246725658306),
    (Gamma, 1003000.0, INFINITY, &[1000000.0, 1.0], -6.5989915106665515),
    (Gamma, 10000300000.0, INFINITY, &[10000000000.0, 1.0], -6.607638674239571),
    (Beta, 0.0, 0.001, &[300.0, 20.0], -2002.6935070394666),
    (Beta, 0.0, 0.5, &[100000000.0, 100000000.0], -std::f64::consts::LN_2),
    (Beta, 0.75, 1.0, &[0.01, 2000.0], -2784.4284576527616),
    (StudentT, 1e+200, INFINITY, &[0.0, 1.0, 3.0], -1381.4533323573828),
    (StudentT, -INFINITY, -60.0, &[0.0, 1.0, 2000.0], -1034.1182928762435),
    (StudentT, 2.0, INFINITY, &[0.0, 1.0, 1000000000000.0], -3.783184333676099),
    (NoncentralT, -INFINITY, -3.0, &[12.0, 1.0, 6.0], -89.0904483836372),
    (NoncentralChiSquared, 3000.0, INFINITY, &[4.0, 60.0], -1107.5723138395356),
    (Poisson, 400.0, INFINITY, &[2.0], -1725.2368258113447),
    (Poisson, 0.0, 3.0, &[5000.0], -4976.2395798350035),
    (Binomial, 990.0, 1000.0, &[0.25, 1000.0], -1321.3768730684724),
    (NegativeBinomial, 5000.0, INFINITY, &[0.25, 2.5], -1427.9974222489684),
    (Hypergeometric, 290.0, INFINITY, &[300.0, 400.0, 350.0, 1.5], -220.46950192192193),
    (BetaBinomial, 900.0, INFINITY, &[3.0, 800.0, 1000.0], -910.4824668698691),
    (BetaBinomial, 0.0, 3.0, &[1e12, 2e12, 20.0], -2.8059972540941684),
    (Gamma, 0.5, INFINITY, &[1e-20, 1.0], -46.6319247319257),
    (Gamma, 0.9, INFINITY, &[9e-6, 1.0], -12.964643916000519),
    (Beta, 0.125, 1.0, &[1e-12, 4.0], -28.14464774215294),
    (StudentT, 1e307, INFINITY, &[0.0, 1.0, 0.001], -1.4041874179959293),
    (Weibull, 0.0, 1e-200, &[30.0, 1e-9], -13836.23382380122),
    (Gev, 900.0, INFINITY, &[0.0, 1.0, -1e-12], -900.000000405),
];

#[test]
fn far_tails_match_the_references() {
    for &(family, lower, upper, parameters, want) in REFERENCES {
        let got = family.ln_interval(lower, upper, parameters);
        assert!(close(got, want, 1e-11), "{family:?} {parameters:?}: {got}, not {want}");
    }
}

#[test]
fn draws_land_in_far_tails() {
    for &(family, lower, upper, parameters, _) in REFERENCES {
        let x = family.draw_between(lower, upper, parameters, &mut generator());
        assert!((lower..=upper).contains(&x), "{family:?} {parameters:?}: {x}");
    }
}

#[test]
fn a_huge_parameter_costs_a_density_no_digits() {
    let references: [(Family, f64, &[f64], f64); 5] = [
        (StudentT, 2.0, &[0.0, 1.0, 1e15], -2.918938533204671),
        (GammaPoisson, 3.0, &[4.0, 1e15], -1.6328763858683841),
        (BetaBinomial, 3.0, &[1e12, 2e12, 20.0], -3.1499601624469156),
        (Binomial, 3.0, &[1e-14, 1e15], -4.884004190245941),
        (Beta, 1e-14, &[30.0, 1e15], 20.056705124570396),
    ];
    for (family, x, parameters, want) in references {
        let got = family.log_density(&[x], &Vec::from_iter(parameters.chunks(1)));
        assert!(close(got, want, 1e-12), "{family:?} {parameters:?}: {got}, not {want}");
    }
}
