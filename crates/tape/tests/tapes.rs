//! Random expressions, checked against plain arithmetic.

use gibbous_math::{ArrayFunction, Unary};
use gibbous_tape::{
    ABREAST, BATCH, Bound, Graph, Machine, NodeId, Op, Range, Rewriter, Rule, Value,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

const INPUTS: usize = 20;

/// Layers of like operations on random operands, so that plates of every width and pattern arise.
/// Returns a weighted sum of everything, and its value worked out without the graph.
fn expression(graph: &mut Graph, inputs: &[NodeId], x: &[f64], seed: u64) -> (Value, f64) {
    let mut rng = Rng::seed_from_u64(seed);
    let mut pool: Vec<(Value, f64)> =
        inputs.iter().zip(x).map(|(&input, &x)| (input.into(), x)).collect();
    for _ in 0..8 {
        let (kind, width, earlier) =
            (rng.random_range(0..12), [1, 3, 9, 40][rng.random_range(0..4)], pool.len());
        let steps =
            [(); 3].map(|()| (rng.random_range(0..earlier), [0, 1, 7][rng.random_range(0..3)]));
        for row in 0..width {
            let [(a, x), (b, y), (c, z)] =
                steps.map(|(first, step)| pool[(first + row * step) % earlier]);
            let weight = rng.random_range(-1.0..1.0);
            let (value, number) = match kind {
                0 => (graph.sum([a * weight, b * 0.5, c + 1.0]), x * weight + 0.5 * y + z + 1.0),
                1 => (graph.multiply(a, b + 0.5), x * (y + 0.5)),
                2 => (graph.quadratic(a, b, c - weight), x * y * (z - weight)),
                3 => (graph.ln_sum_exp(&[a, b + weight]), (x.exp() + (y + weight).exp()).ln()),
                4 => (
                    graph.ln_sum_exp(&[a, b * 0.5, -c]),
                    (x.exp() + (0.5 * y).exp() + (-z).exp()).ln(),
                ),
                5 => {
                    let p = graph.unary(Unary::Ilogit, a);
                    (graph.ln(-p + 1.0), -x.exp().ln_1p())
                }
                6 => {
                    let (base, exponent) = (graph.exp(a * 0.3), graph.unary(Unary::Tanh, b));
                    (graph.power(base, exponent), (0.3 * x).exp().powf(y.tanh()))
                }
                7 => (graph.max(a + weight, b), (x + weight).max(y)),
                8 => {
                    let index = graph.unary(Unary::Step, a + weight);
                    (graph.select(index + 1.0, &[b, c]), if x + weight >= 0.0 { z } else { y })
                }
                9 => {
                    let (diagonal, off) = (graph.exp(a * 0.1) + 1.0, graph.unary(Unary::Sin, b));
                    let determinant = 2.0 * ((0.1 * x).exp() + 1.0) - y.sin().powi(2);
                    (
                        graph.array(ArrayFunction::LogDet, &[diagonal, off, off, 2.0.into()])[0],
                        determinant.ln(),
                    )
                }
                10 => (
                    graph.bilinear(&[a * 0.5, a + weight, 0.2.into(), -a], &[b, c, b + 1.0, a], c)
                        * 0.2,
                    (0.5 * x * y + (x + weight) * z + 0.2 * (y + 1.0) - x * x) * z * 0.2,
                ),
                _ => {
                    let divisor = graph.unary(Unary::Square, b) + 1.0;
                    (graph.divide(a, divisor), x / (y * y + 1.0))
                }
            };
            // Keeps later layers from overflowing.
            pool.push((value * 0.7, number * 0.7));
        }
    }
    let weights: Vec<f64> = pool.iter().map(|_| rng.random_range(-1.0..1.0)).collect();
    let total = graph.sum(pool.iter().zip(&weights).map(|(entry, &weight)| entry.0 * weight));
    (total, pool.iter().zip(&weights).map(|(entry, weight)| entry.1 * weight).sum())
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance * (1.0 + expected.abs()),
        "{found} against {expected}"
    );
}

#[test]
fn values_gradients_batches_and_substitution_agree_with_arithmetic() {
    for seed in 0..150 {
        let mut graph = Graph::default();
        let inputs: Vec<NodeId> = (0..INPUTS).map(|_| graph.input(Range::REAL)).collect();
        let mut rng = Rng::seed_from_u64(seed);
        let x: Vec<f64> = inputs.iter().map(|_| rng.random_range(-1.0..1.0)).collect();
        let (total, expected) = expression(&mut graph, &inputs, &x, seed);
        let at = |x: &[f64]| expression(&mut graph.clone(), &inputs, x, seed).1;
        let nudged = |position: usize, step: f64| {
            (0..INPUTS)
                .map(|at| x[at] + if at == position { step } else { 0.0 })
                .collect::<Vec<f64>>()
        };

        let moving = INPUTS - 4;
        let mut machine =
            Machine::new(&graph, [total], &inputs[..moving], |input| input.index() - 1);
        machine.load(&x);
        let mut gradient = vec![0.0; moving];
        assert_close(machine.run(&x[..moving]), expected, 1e-11);
        assert_close(machine.gradient(&x[..moving], &mut gradient), expected, 1e-11);
        for (position, &slope) in gradient.iter().enumerate().step_by(3) {
            assert_close(
                slope,
                (at(&nudged(position, 1e-7)) - at(&nudged(position, -1e-7))) / 2e-7,
                1e-5,
            );
        }

        let points: [Vec<f64>; BATCH] = std::array::from_fn(|lane| nudged(lane, 0.3));
        let mut batched = machine.with_lanes::<BATCH>();
        batched.load(&x);
        let lanes: Vec<[f64; BATCH]> = (0..moving)
            .map(|position| std::array::from_fn(|lane| points[lane][position]))
            .collect();
        batched
            .run_lanes(&lanes)
            .into_iter()
            .zip(&points)
            .for_each(|(found, point)| assert_close(found, at(point), 1e-11));

        let lanes: Vec<[f64; ABREAST]> = lanes.iter().map(|x| *x.first_chunk().unwrap()).collect();
        let (mut abreast, mut gradients) = (machine.with_lanes::<ABREAST>(), lanes.clone());
        abreast.load(&x);
        let heights = abreast.gradient_lanes(&lanes, &mut gradients);
        for lane in 0..ABREAST {
            assert_close(
                heights[lane],
                machine.gradient(&points[lane][..moving], &mut gradient),
                1e-11,
            );
            gradients
                .iter()
                .zip(&gradient)
                .for_each(|(own, &slope)| assert_close(own[lane], slope, 1e-9));
        }

        let definitions = [
            graph.unary(Unary::Sin, inputs[7].into()),
            graph.add(inputs[0].into(), inputs[9].into()),
            0.25.into(),
        ];
        let bound = Bound::new(&mut graph, &[total], |node| {
            definitions.get(node.index().wrapping_sub(1)).copied()
        });
        let mut machine = Machine::new(&graph, bound, &[], |input| input.index() - 1);
        machine.load(&x);
        let defined = [&[x[7].sin(), x[7].sin() + x[9], 0.25], &x[3..]].concat();
        assert_close(machine.output(0), expression(&mut graph, &inputs, &defined, seed).1, 1e-11);

        let rule = |node: NodeId| {
            inputs
                .binary_search(&node)
                .map_or(Rule::Descend, |position| Rule::Replace(x[position].into()))
        };
        assert_close(
            Rewriter::default().apply(&mut graph, total, rule).known().unwrap(),
            expected,
            1e-11,
        );
    }
}

#[test]
fn definitions_hold_inside_what_a_logarithm_opens() {
    let mut graph = Graph::default();
    let [x, y, u, v] = [(); 4].map(|()| graph.input(Range::REAL));
    let [scale, share] =
        [(Unary::Exp, y), (Unary::Ilogit, u)].map(|(link, x)| graph.unary(link, x.into()));
    let definitions = [(x, graph.multiply(scale, share)), (u, Value::from(v) * 2.0)];
    let total = graph.ln(x.into());
    let definition = |node| definitions.iter().find(|x| x.0 == node).map(|x| x.1);
    let bound = Bound::new(&mut graph, &[total], definition);
    let mut machine = Machine::new(&graph, bound, &[], |input| input.index() - 1);
    machine.load(&[9.0, 0.5, 9.0, 0.3]);
    assert_close(machine.output(0), 0.5 - (-0.6f64).exp().ln_1p(), 1e-12);
}

#[test]
fn a_line_times_its_own_step_has_no_jump() {
    let mut graph = Graph::default();
    let [knot, slope] = [(); 2].map(|()| Value::from(graph.input(Range::REAL)));
    let [after, before, other] =
        [-knot + 3.0, knot - 3.0, -knot + 4.0].map(|x| graph.unary(Unary::Step, x));
    let (line, square) =
        (graph.multiply(slope, -knot + 3.0), graph.unary(Unary::Square, -knot + 3.0));
    let gate = graph.multiply(slope, after);
    let pairs = [(line, after), (before, line), (gate, square), (line, other)];
    let products = pairs.map(|(a, b)| graph.multiply(a, b));
    let jumps =
        |x: Value| graph.subgraph([x]).iter().any(|&x| graph.op(x) == Op::Unary(Unary::Step));
    assert_eq!(products.map(jumps), [false, false, false, true]);
    let mut machine = Machine::new(&graph, products, &[], |input| input.index() - 1);
    for (knot, expected) in [(1.0, [10.0, 0.0, 20.0, 10.0]), (3.5, [0.0, -2.5, 0.0, -2.5])] {
        machine.load(&[knot, 5.0]);
        assert_eq!(Vec::from_iter(machine.outputs()), expected);
    }
}

#[test]
fn a_link_under_a_logarithm_stays_finite_in_its_tail() {
    let mut graph = Graph::default();
    let x = Value::from(graph.input(Range::REAL));
    let logs = [Unary::Ilogit, Unary::Phi, Unary::Exp].map(|link| {
        let value = graph.unary(link, x);
        graph.ln(value)
    });
    let mut machine = Machine::new(&graph, logs, &[], |_| 0);
    machine.load(&[-1000.0]);
    machine
        .outputs()
        .zip([-1000.0, -500007.826694812, -1000.0])
        .for_each(|(found, expected)| assert_close(found, expected, 1e-12));
}

#[test]
fn guards_that_cannot_fail_are_dropped() {
    let mut graph = Graph::default();
    let (p, z) =
        (graph.input(Range::between(0.0, 1.0)).into(), graph.input(Range::counts(0.0, 1.0)).into());
    let product = graph.multiply(p, z);
    assert_eq!(graph.unary(Unary::RequireNonNegative, -product + 1.0), Value::ZERO);
    assert_eq!(graph.unary(Unary::RequirePositive, p), Value::ZERO);
    let kept = graph.unary(Unary::RequirePositive, product);
    assert_eq!(graph.op(kept.node), Op::Unary(Unary::RequirePositive));
}

#[test]
fn a_count_divides_exactly() {
    let mut graph = Graph::default();
    let count = graph.input(Range::counts(0.0, 100.0)).into();
    let quotient = graph.divide(count, 49.0.into());
    let mut machine = Machine::new(&graph, [quotient], &[], |_| 0);
    machine.load(&[49.0]);
    assert_eq!(machine.output(0), 1.0);
}

#[test]
fn a_long_sum_is_right_and_the_same_on_any_number_of_threads() {
    let mut graph = Graph::default();
    let inputs: Vec<NodeId> = (0..INPUTS).map(|_| graph.input(Range::REAL)).collect();
    let x: Vec<f64> = (0..INPUTS).map(|at| (at as f64).cos()).collect();
    let scale = graph.exp(inputs[0].into());
    let (mut terms, mut total, mut slopes) = (vec![scale], x[0].exp(), vec![0.0; INPUTS]);
    slopes[0] = total;
    for row in 0..30_000 {
        let (group, covariate) = (1 + row % (INPUTS - 1), (row as f64).sin());
        let linear = graph.add(scale * covariate, inputs[group].into());
        terms.push(graph.unary(Unary::Softplus, linear) * 0.5);
        let odds = (x[0].exp() * covariate + x[group]).exp();
        total += 0.5 * odds.ln_1p();
        slopes[group] += 0.5 * odds / (1.0 + odds);
        slopes[0] += 0.5 * odds / (1.0 + odds) * covariate * x[0].exp();
    }
    let sum = graph.sum(terms);
    let machine = Machine::new(&graph, [sum * 2.0 + 1.0], &inputs, |_| 0);
    let evaluate = || {
        let (mut machine, mut gradient) = (machine.clone(), vec![0.0; INPUTS]);
        machine.load(&[]);
        (machine.gradient(&x, &mut gradient), gradient)
    };
    let alone = evaluate();
    assert_close(alone.0, 2.0 * total + 1.0, 1e-12);
    alone.1.iter().zip(slopes).for_each(|(&found, slope)| assert_close(found, 2.0 * slope, 1e-10));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert_eq!(pool.install(evaluate), alone);
}
