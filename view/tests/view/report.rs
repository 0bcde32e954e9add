//! The report of a run.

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
        "<b>+1.50</b>",
        "+0.26 to +2.74",
        "data:image/jpeg;base64,",
        "Predicted and measured along the search",
        "<td>mass</td><td>1.00 → 1.25 kg</td>",
        r#"<td class="s-6">−0.40"#,
        "Guesses and repairs",
        "my%20robot%231.urdf",
        "&lt;img src=x onerror=&quot;alert(1)&quot;&gt;&amp;amp;",
    ];
    for part in parts {
        assert!(html.contains(part), "{part} is missing");
    }
    assert!(!html.contains("<img src=x"));
    assert!(!html.contains("What the critic asked for"), "a map of zeros says nothing");
}

#[test]
fn a_damaged_study_spoils_only_its_own_section() {
    let folder = tempfile::tempdir().unwrap();
    write_run(folder.path());
    std::fs::write(folder.path().join("study.json"), "{").unwrap();
    let html = Folder::open(folder.path()).unwrap().report().html();
    assert!(html.contains("study.json: EOF") && html.contains("<b>+1.50</b>"));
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
