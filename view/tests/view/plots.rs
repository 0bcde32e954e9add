//! Plots, read back by an XML parser.

use bodyshop_view::curves;
use bodyshop_view::plot::{Plot, Series};
use serde_json::json;

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or_default().trim().to_owned()).collect()
}

#[test]
fn awkward_values_and_labels_still_give_a_document() {
    let awkward = [vec![], vec![(0.0, 0.0)], vec![(1.0, f64::NAN), (2.0, 5.0), (3.0, 5.0), (f64::INFINITY, 1.0)]];
    for (points, log_x) in awkward.iter().flat_map(|points| [(points, false), (points, true)]) {
        let plot = Plot { log_x, series: vec![Series::line("</svg>\u{0}&", points.clone())], ..Plot::default() };
        assert!(texts(&plot.svg()).contains(&"</svg>&".to_owned()));
    }
}

#[test]
fn learning_curves_name_each_robot_and_stay_small() {
    let row = |iteration: u32| {
        let scores = json!({ "return": (iteration > 100).then_some(f64::from(iteration) / 100.0), "level": 0.5 });
        json!({ "steps": 1000 * iteration, "robots": { "go2": scores, "<b>": scores } }).to_string() + "\n"
    };
    let svg = curves::svg(&((1..=5000).map(row).collect::<String>() + r#"{"steps": 50"#));
    let texts = texts(&svg);
    for label in ["go2", "<b>", "Return", "4M", "40"] {
        assert!(texts.contains(&label.to_owned()), "{label} is missing");
    }
    assert!(svg.len() < 100_000);
}
