//! The report of a run.

use base64::prelude::{BASE64_STANDARD, Engine};
use bodyshop_view::Folder;

use crate::fixture::write_run;

#[test]
fn a_report_holds_each_part_and_keeps_names_as_text() {
    let folder = tempfile::tempdir().unwrap();
    write_run(folder.path());
    let html = Folder::open(folder.path()).unwrap().report().html();
    let parts = [
        "1 improved",
        "1 failed",
        ">broken.urdf</a>",
        "3.0% better walking score; falls 0% → 0%; =1+1 length: 300 → 255 mm",
        "+0.3 to +2.7",
        "data:image/jpeg;base64,",
        "Predicted and measured along the search",
        "<td>mass</td><td>1 → 1.25 kg</td><td>+0.25</td>",
        r#"<td class="s-6">−0.40"#,
        "Guesses and repairs",
        r#"download="my robot#1.zip""#,
        "Side view, in mm",
        "&lt;img src=x onerror=&quot;alert(1)&quot;&gt;&amp;amp;",
    ];
    for part in parts {
        assert!(html.contains(part), "{part} is missing");
    }
    assert!(!html.contains("<img src=x"));
    assert!(!html.contains("What the critic asked for"), "a map of zeros says nothing");
}

#[test]
fn a_name_is_no_formula_in_the_parts_list() {
    let folder = tempfile::tempdir().unwrap();
    write_run(folder.path());
    let html = Folder::open(folder.path()).unwrap().report().html();
    let encoded = html.split("data:text/csv;base64,").nth(1).unwrap().split('"').next().unwrap();
    let csv = String::from_utf8(BASE64_STANDARD.decode(encoded).unwrap()).unwrap();
    assert_eq!(csv.lines().nth(1), Some("'=1+1,length,mm,300,255,true,,,"));
}

#[test]
fn a_damaged_study_spoils_only_its_own_section() {
    let folder = tempfile::tempdir().unwrap();
    write_run(folder.path());
    std::fs::write(folder.path().join("study.json"), "{").unwrap();
    let html = Folder::open(folder.path()).unwrap().report().html();
    assert!(html.contains("study.json: EOF") && html.contains("+3.0%"));
}

#[test]
fn a_folder_that_is_no_run_or_a_newer_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = || Folder::open(folder.path()).err().unwrap().to_string();
    assert!(refusal().contains("there is no results.json here"));
    write_run(folder.path());
    std::fs::write(folder.path().join("run.json"), r#"{"version": 99}"#).unwrap();
    assert!(refusal().contains("format is 99"));
}
