//! What cannot be simulated is refused, with the item's name and a remedy.

use super::*;

#[test]
fn faults_are_named() {
    let clean = quadruped();
    let wheel =
        collision("0 0 0", r#"<cylinder radius="0.08" length="0.03"/>"#).replace("xyz", r#"rpy="1.5708 0 0" xyz"#);
    let roller = |leg: &str| {
        link(&format!("{leg}3"), "0 0 0", &wheel)
            + &joint("continuous", &format!("{leg}2"), &format!("{leg}3"), "0 0 -0.2", "0 1 0")
    };
    let second_parent = joint("revolute", "a2", "b2", "0 0 0", "0 1 0").replace("b2_joint", "strut");
    let cases: &[(String, &[&str])] = &[
        (String::new(), &["test", "XML"]),
        (clean[..clean.len() / 2].into(), &["broken XML"]),
        (clean.encode_utf16().flat_map(u16::to_le_bytes).map(char::from).collect(), &["UTF-16"]),
        ("<sdf/>".into(), &["<robot>"]),
        ("<robot/>".into(), &["no <link>"]),
        (robot(""), &["no movable joint"]),
        (robot(&chain("trunk", "a", &[("0 0 0.2", "0 1 0"); 4], "")), &["no pair of legs", "[[feet]]"]),
        (with(&clean, "<xacro:leg side='l'/>"), &["xacro:leg", "expand"]),
        (edit(&clean, "0 0 -0.2", "0 0 ${-calf}"), &["${-calf}", "xacro"]),
        (edit(&clean, "0 0 -0.2", "0 0 -0,2"), &["line", "`a2`", "decimal point"]),
        (edit(&clean, "0 0 -0.2", "0 x 0 -0.2"), &["`a2`", "3 finite"]),
        (edit(&clean, r#"<axis xyz="0 1 0""#, r#"<axis xyz="0 1 0 0""#), &["a1_joint", "has four numbers"]),
        (edit(&clean, "0 0 -0.2", "0 0 nan"), &["`a2`", "finite"]),
        (clean.replace("0 0 -0.2", "0 0 -200"), &["`a2`", "metres"]),
        (edit(&clean, r#"value="1""#, r#"value="-1""#), &["`trunk`", "mass"]),
        (clean.replace(r#"value="1""#, r#"value="0""#), &["no mass"]),
        (clean.replace(r#"value="1""#, r#"value="1e-5""#), &["masses", "0.00001 kg", "placeholders"]),
        (clean.replace(r#"value="1""#, r#"value="1000""#), &["masses", "13000 kg", "grams"]),
        (edit(&clean, r#"<axis xyz="1 0 0""#, r#"<axis xyz="0 0 0""#), &["a0_joint", "axis"]),
        (edit(&clean, "revolute", "planar"), &["a0_joint", "planar", "revolute"]),
        (edit(&clean, "revolute", "hinge"), &["a0_joint", "`hinge`"]),
        (edit(&clean, "revolute", "prismatic"), &["a0_joint", "prismatic"]),
        (edit(&clean, r#"<parent link="trunk""#, r#"<parent link="trnk""#), &["a0_joint", "did you mean `trunk`"]),
        (with(&clean, &link("a1", "0 0 0", "")), &["two links", "`a1`"]),
        (with(&clean, &link("spare", "0 0 0", "")), &["`spare`", "not connected"]),
        (with(&clean, &second_parent), &["`strut`", "loop"]),
        (with(&clean, "<loop_joint name='rod'/>"), &["`rod`", "loop"]),
        (with(&clean, "<gazebo><joint name='rod'><child>a2</child></joint></gazebo>"), &["`rod`", "loop"]),
        (
            with(&clean, &["a", "b", "c", "d"].map(roller).concat()),
            &["wheels: a3_joint, b3_joint, c3_joint, d3_joint", "--lock"],
        ),
    ];
    for (text, words) in cases {
        assert_says(import_urdf("test", text), words);
    }
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let laughs = r#"<!DOCTYPE r [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><robot name="&b;"/>"#;
    let attributes: String = (0..1000).map(|index| format!(" a{index}='1'")).collect();
    let links: String = (0..5000).map(|index| format!("<link name='l{index}'/>")).collect();
    let cases = [
        (" ".repeat(17 << 20), "16 MiB"),
        (robot(&"<a>".repeat(100_000)), "nest"),
        (robot(&"<a/>".repeat(500_000)), "nodes"),
        (robot(&format!("<a{attributes}/>")), "attributes"),
        (robot(&links), "4096 links"),
        (with(&quadruped(), &chain("trunk", "tail", &[("0 0 0.01", "0 1 0"); 200], "")), "actuated joints"),
        (laughs.into(), "entity"),
    ];
    for (text, word) in cases {
        assert_says(import_urdf("test", &text), &[word]);
    }
}
