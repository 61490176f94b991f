use report::*;

fn plot(x: Axis, series: Series) -> String {
    let y = Axis::new("").range(0.0, 1.0).ticks([(0.0, ""); 0]);
    Figure::from(Plot::new("", x, y).series(series)).to_svg()
}

fn ticks(axis: Axis) -> Vec<String> {
    let svg = plot(axis, Series::line("", []));
    let tree = roxmltree::Document::parse(&svg).unwrap();
    let labels = tree.descendants().filter(|node| node.has_tag_name("text"));
    labels.filter_map(|node| node.text().map(String::from)).collect()
}

#[test]
fn ticks_fall_on_round_numbers() {
    let axis = |low, high| Axis::new("").range(low, high);
    assert_eq!(ticks(axis(-0.3, 0.3)), ["-0.3", "-0.2", "-0.1", "0", "0.1", "0.2", "0.3"]);
    assert_eq!(ticks(axis(0.984, 1.0).percent()), ["98.5%", "99%", "99.5%", "100%"]);
    assert_eq!(ticks(axis(0.03, 200.0).log()), ["0.1", "1", "10", "100"]);
    assert_eq!(ticks(axis(3.0, 60.0).log()), ["5", "10", "20", "50"]);
}

#[test]
fn a_line_is_placed_on_its_axes_and_broken_at_gaps() {
    let points = [(1.0, 0.0), (10.0, 0.25), (0.0, 0.5), (100.0, 1.0)];
    let svg = plot(Axis::new("").log().range(1.0, 100.0), Series::line("", points));
    assert!(svg.contains(r#"d="M0 4000 2000 3000M4000 0""#), "{svg}");
}

#[test]
fn a_step_holds_its_level_until_the_next_point() {
    let steps = Series::step("", [(0.0, 1.0), (1.0, 0.0)]);
    assert!(plot(Axis::new("").range(0.0, 1.0), steps).contains(r#"d="M0 0 4000 0 4000 4000""#));
}

#[test]
fn bars_grow_either_way_from_zero() {
    let svg = Figure::from(Bars::new("").bar("a", 3.0, "").bar("b", -1.0, "")).to_svg();
    assert!(svg.contains(r#"x="25.00%" y="17" width="75.00%""#));
    assert!(svg.contains(r#"x="0.00%" y="51" width="25.00%""#));
}

#[test]
fn a_contour_follows_its_level() {
    // The middle level of `x` is the upright line just left of centre, with the band to its right.
    let surface = Surface::new("", (0.0, 1.0), (0.0, 1.0), |x, _| x);
    let svg = Figure::from(Plot::new("", "", "").surface(surface)).to_svg();
    let tree = roxmltree::Document::parse(&svg).unwrap();
    let middle = tree.descendants().filter_map(|node| node.attribute("d")).nth(7).unwrap();
    let across = middle[1..].split(' ').step_by(2).map(|x| x.parse::<u32>().unwrap());
    assert_eq!(across.min(), Some(1969));
}

#[test]
fn extreme_data_still_gives_finite_coordinates() {
    let values =
        [0.0, 5e-324, 1e-300, 1.0, 1.0 + 1e-15, -1e300, 1e300, f64::MAX, f64::INFINITY, f64::NAN];
    for (a, b) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
        let series = Series::line("", [(a, a), (b, b)]).band([(a, a, b)]).markers();
        let height = |x: f64, _| if x < 0.5 { a } else { b };
        let figures: [Figure; 4] = [
            Plot::new("", "", Axis::new("").log()).series(series.clone()).into(),
            Plot::new("", Axis::new("").range(a, b), "").series(series).into(),
            Plot::new("", "", "").surface(Surface::new("", (0.0, 1.0), (a, b), height)).into(),
            Bars::new("").bar("", a, "").bar("", b, "").into(),
        ];
        for svg in figures.map(|figure| figure.to_svg()) {
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{a}, {b}");
        }
    }
}
