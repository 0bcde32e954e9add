//! `bodyshop doctor`.

use std::process::Command;

use crate::tiny_run::{BODYSHOP, stderr_of};

#[test]
fn the_kernels_are_checked_and_drivers_stay_quiet() {
    let output = Command::new(BODYSHOP).arg("doctor").env_remove("XDG_RUNTIME_DIR").output().unwrap();
    assert_eq!(stderr_of(&output, 0), "");
    let block = String::from_utf8(output.stdout).unwrap();
    assert!(block.starts_with("```text\nbodyshop ") && block.ends_with("\n```\n"), "{block}");
    for check in
        ["Physics, table form", "Physics, unrolled form", "Task, table form", "Task, unrolled form", "backwards"]
    {
        assert!(block.contains(&format!("{check}: ok")), "{block}");
    }
}

#[test]
fn an_unknown_adapter_is_bad_input() {
    let output = Command::new(BODYSHOP).args(["doctor", "--adapter", "99"]).output().unwrap();
    assert!(stderr_of(&output, 2).contains("  0: "));
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_driver_the_error_names_what_to_install() {
    let output = Command::new(BODYSHOP).arg("doctor").env("VK_ICD_FILENAMES", "/dev/null").output().unwrap();
    assert!(stderr_of(&output, 1).contains("libvulkan1"));
}
