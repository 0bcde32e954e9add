//! Robots that are published as xacro.

use bodyshop_robots::{Format, ReadOptions, export, load, resolve};

use super::*;

const ROOT: &str = r#"<robot name="test" xmlns:xacro="http://www.ros.org/wiki/xacro">"#;

/// [`quadruped`], as a package that takes its legs from another.
fn workspace() -> tempfile::TempDir {
    let main = format!(
        r#"{ROOT}<xacro:arg name="knee" default="40"/>
<xacro:property name="sizes" value="${{xacro.load_yaml('../config/sizes.yaml')}}"/>
<xacro:include filename="$(find leg_parts)/leg.xacro"/>{}
<xacro:leg name="a" x="1" y="1"/><xacro:leg name="b" x="1" y="-1"/>
<xacro:leg name="c" x="-1" y="1"/><xacro:leg name="d" x="-1" y="-1"/>
<gazebo><sensor:camera drake:x="1"/></gazebo></robot>"#,
        link("trunk", "0 0 0", "")
    );
    let hinges = [("${x * sizes['hip']} ${y / 10} 0", "1 0 0"), ("0 0 0", "0 1 0"), ("0 0 ${-1**2 / 5}", "0 1 0")];
    let leg = chain("trunk", "${name}", &hinges, &collision("0 0 -0.2", BALL)).replace(r#""40""#, r#""$(arg knee)""#);
    let leg = leg.replace("${name}1", "${name + '1'}");
    folder_of(&[
        ("dog/urdf/test.urdf.xacro", main),
        ("dog/package.xml", "<package><name>dog</name></package>".into()),
        ("dog/config/sizes.yaml", "hip: 0.2".into()),
        ("parts-main/package.xml", "<package><name> leg_parts </name></package>".into()),
        (
            "parts-main/leg.xacro",
            format!("\u{feff}<robot><xacro:macro name='leg' params='name x y'>{leg}</xacro:macro></robot>"),
        ),
    ])
}

#[test]
fn a_package_expands_to_its_robot_and_exports_as_urdf() {
    let folder = workspace();
    let path = folder.path().join("dog/urdf/test.urdf.xacro");
    let imported = load(&path).unwrap();
    assert_eq!(imported.robot, read(&quadruped()).robot);
    let robots = resolve(&[folder.path().display().to_string()]);
    assert_eq!(Vec::from_iter(robots.iter().map(|(given, _)| given.as_str())), [path.to_str().unwrap()]);

    let written =
        export::write(&imported, &imported.robot, &folder.path().join("out"), "test", &[Format::Urdf]).unwrap();
    let text = std::fs::read_to_string(&written.files[0]).unwrap();
    assert!(!text.contains("xacro") && !text.contains('$') && text.contains("<sensor:camera drake:x"), "{text}");
    assert_same_stance(&load(&written.files[0]).unwrap().robot, &imported.robot);

    let xacro_args = [("knee", "55"), ("tail", "1")].map(|(name, value)| (name.into(), value.into())).into();
    let stronger = ReadOptions { xacro_args, ..ReadOptions::default() }.load(&path).unwrap();
    assert_eq!(stronger.robot.joints[2].actuator.torque_limit_nm, 55.0);
    assert!(noted(&stronger, &["no use", "tail"]));
}

#[test]
fn remainders_have_pythons_signs() {
    let pythons_answers = [
        ("side % 3", 2.0),
        ("2 - side * 4 % 3 * 2", -2.0),
        ("n % -4", -1.0),
        ("-n % 2 ** 2 % 3", 1.0),
        ("max(side % 5, 1) + (side - n) % 3", 5.0),
        ("1 if side % 2 == 1 else 2", 1.0),
        ("2.5e-1*side%1.5", 1.25),
    ];
    let properties = r#"<xacro:property name="side" value="-1"/><xacro:property name="n" value="7"/><link"#;
    for (python, answer) in pythons_answers {
        let text =
            quadruped().replacen("<link", properties, 1).replace(r#""40""#, &format!(r#""${{40 + ({python})}}""#));
        let imported = load_first(&[("test.xacro", text)]).unwrap();
        assert_eq!(imported.robot.joints[2].actuator.torque_limit_nm, 40.0 + answer, "{python}");
    }
}

#[test]
fn an_absent_include_and_its_macros_are_left_out_with_a_note() {
    let parts = r#"<xacro:include filename="$(find absent_lidar)/lidar.xacro"/><xacro:lidar parent="trunk"/>"#;
    let imported = load_first(&[("test.urdf", with(&quadruped(), parts))]).unwrap();
    assert_eq!(imported.robot, read(&quadruped()).robot);
    assert!(noted(&imported, &["absent", "lidar.xacro"]) && noted(&imported, &["macros", "lidar"]));
    let only_legs = robot(r#"<xacro:include filename="legs.xacro"/><xacro:legs/>"#);
    assert_says(load_first(&[("r.xacro", only_legs)]), &["legs.xacro"]);
}

#[test]
fn faults_are_named_and_nothing_runs_on() {
    let doubling = |first: &str, next: fn(usize, usize) -> String| {
        first.to_owned() + &(1..=40).map(|level| next(level, level - 1)).collect::<String>()
    };
    let macros = doubling("<xacro:macro name='m0'><a/></xacro:macro>", |new, old| {
        format!("<xacro:macro name='m{new}'><xacro:m{old}/><xacro:m{old}/></xacro:macro>")
    });
    let properties = doubling("<xacro:property name='p0' value='ha'/>", |new, old| {
        format!("<xacro:property name='p{new}' value='${{p{old}}}${{p{old}}}'/>")
    });
    let blocks =
        doubling("<xacro:macro name='b0' params='**b'><xacro:insert_block name='b'/></xacro:macro>", |new, old| {
            let twice = "<xacro:insert_block name='b'/>".repeat(2);
            format!("<xacro:macro name='b{new}' params='**b'><xacro:b{old}><b>{twice}</b></xacro:b{old}></xacro:macro>")
        });
    let cases: [(&str, &[&str]); 14] = [
        ("\n<xacro:leg/>", &["r.xacro: line 2", "<xacro:leg>", "no macro"]),
        ("\n\n<a b='${thigh}'/>", &["line 3", "thigh"]),
        ("<a b='$(arg mass)'/>", &["`mass`", "--xacro-arg mass="]),
        ("<a b='$(env PATH)'/>", &["`PATH`", "--xacro-arg"]),
        ("<a b='${1 / -one ** 2}'/>", &["sign"]),
        ("<a b='${1 + '/>", &["not closed"]),
        ("<a b='${lambda x: x}'/>", &["`lambda`", "not run"]),
        ("<a b='${__import__(\"os\").getcwd()}'/>", &["__import__"]),
        ("<xacro:include filename='r.xacro'/>", &["r.xacro", "includ"]),
        ("<xacro:macro name='m'><xacro:m/></xacro:macro><xacro:m/>", &["nest more than"]),
        ("<xacro:macro name='m' params='s'><xacro:m s='${s}${s}'/></xacro:macro><xacro:m s='ha'/>", &["MiB"]),
        (&format!("{macros}<xacro:m40/>"), &["MiB"]),
        (&format!("{properties}<a b='${{p40}}'/>"), &["MiB"]),
        (&format!("{blocks}<xacro:b40><b><a/></b></xacro:b40>"), &["MiB"]),
    ];
    for (inside, words) in cases {
        let text = format!("{ROOT}<xacro:property name='one' value='1'/>{inside}</robot>");
        assert_says(load_first(&[("r.xacro", text)]), words);
    }
}
