//! The renderer, judged by where things land in the picture.

use bodyshop_robots::render::{Animation, Camera, Figure, Image, Quality, contact_sheet};
use bodyshop_robots::{Imported, Pose, families, import_urdf, load};
use glam::{DVec3, Vec3};

const SIDE_PX: usize = 160;
/// Level with the ground, from the robot's right. A metre at the target spans 80 pixels.
const SIDE_ON: Camera =
    Camera { target_w_m: Vec3::Z, distance_m: 4.0, azimuth_rad: -std::f32::consts::FRAC_PI_2, elevation_rad: 0.0 };
const RED: &str = r#"<material name="red"><color rgba="1 0 0 1"/></material>"#;

/// The built-in quadruped with one more, red, visual on its trunk.
fn marked_urdf(geometry: &str) -> String {
    let visual =
        format!(r#"<link name="trunk"><visual><origin xyz="0.5 0 0.5"/><geometry>{geometry}</geometry>{RED}</visual>"#);
    families::preset("quadruped").unwrap().replace(r#"<link name="trunk">"#, &visual)
}

fn side_view(imported: &Imported) -> Image {
    let robot = &imported.robot;
    Figure::new(imported).posed(robot, Pose::at(DVec3::Z), &robot.nominal_rad()).draw(
        &SIDE_ON,
        [SIDE_PX; 2],
        Quality::Still,
    )
}

fn pixels_where(image: &Image, test: impl Fn(&[u8]) -> bool) -> Vec<[usize; 2]> {
    let matching = image.rgb.chunks(3).enumerate().filter(|(_, rgb)| test(rgb));
    matching.map(|(at, _)| [at % image.size_px[0], at / image.size_px[0]]).collect()
}

fn red_pixels(image: &Image) -> Vec<[usize; 2]> {
    pixels_where(image, |rgb| rgb[0] > 130 && rgb[1] < 110 && rgb[2] < 110 && rgb[1].abs_diff(rgb[2]) < 20)
}

fn assert_red_area_at_marker(image: &Image, area_px: f64) {
    let red = red_pixels(image);
    let mean = |axis: usize| red.iter().map(|pixel| pixel[axis] as f64 + 0.5).sum::<f64>() / red.len() as f64;
    assert!((red.len() as f64 / area_px - 1.0).abs() < 0.1, "{} pixels", red.len());
    assert!((mean(0) - 120.0).abs() < 1.0 && (mean(1) - 40.0).abs() < 1.0, "at {} {}", mean(0), mean(1));
}

#[test]
fn a_sphere_has_the_size_and_place_that_perspective_gives() {
    let image = side_view(&import_urdf("marked", &marked_urdf(r#"<sphere radius="0.25"/>"#)).unwrap());
    assert_red_area_at_marker(&image, std::f64::consts::PI * 20.0 * 20.0);
}

#[test]
fn a_mesh_is_drawn_if_its_file_exists_and_the_body_is_drawn_either_way() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("robot.urdf");
    std::fs::write(&path, marked_urdf(r#"<mesh filename="plate.obj" scale="0.25 1 0.25"/>"#)).unwrap();
    let without = side_view(&load(&path).unwrap());
    assert!(red_pixels(&without).is_empty());
    let middle = 3 * (79 * SIDE_PX + 80);
    assert_ne!(without.rgb[middle..][..3], without.rgb[..3], "the trunk has vanished");

    std::fs::write(folder.path().join("plate.obj"), "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nf 1 2 3\nf 1 3 4\n")
        .unwrap();
    assert_red_area_at_marker(&side_view(&load(&path).unwrap()), 40.0 * 40.0);
}

#[test]
fn a_redesign_is_drawn_with_its_own_lengths() {
    let imported = import_urdf("quadruped", &families::preset("quadruped").unwrap()).unwrap();
    let mut longer = imported.robot.clone();
    longer.feet.iter_mut().for_each(|foot| foot.shapes[0].owner_from_shape.position_m.z -= 0.2);
    let figure = Figure::new(&imported);
    let dark_rows = |robot| {
        let image = figure.posed(robot, Pose::at(DVec3::Z), &[0.0; 12]).draw(&SIDE_ON, [4 * SIDE_PX; 2], Quality::Live);
        let mut rows: Vec<_> = pixels_where(&image, |rgb| rgb[2] < 90).iter().map(|pixel| pixel[1]).collect();
        rows.dedup();
        rows.len()
    };
    // 0.2 m is 64 pixels, and a little more on the near side. A gap in the shank would count short.
    let added = dark_rows(&longer) - dark_rows(&imported.robot);
    assert!((55..=75).contains(&added), "{added} rows");
}

#[test]
fn any_camera_and_any_pose_give_a_picture() {
    let imported = import_urdf("biped", &families::preset("biped").unwrap()).unwrap();
    let (figure, robot) = (Figure::new(&imported), &imported.robot);
    for (height_m, distance_m, elevation_rad) in
        [(0.5, 1e-3, 0.0), (-9.0, 2.0, -1.0), (f64::NAN, 2.0, 0.3), (1e30, 1e9, 1.57)]
    {
        let scene = figure.posed(robot, Pose::at(DVec3::Z * height_m), &robot.nominal_rad());
        let camera = Camera { target_w_m: Vec3::Z * 0.5, distance_m, elevation_rad, ..SIDE_ON };
        assert_eq!(scene.draw(&camera, [33, 17], Quality::Live).rgb.len(), 3 * 33 * 17);
    }
}

#[test]
fn sheets_and_animations_are_png_files() {
    let imported = import_urdf(
        "a name far too long for its tile, with ünknown glyphs, that goes on and on",
        &marked_urdf("<box size='1 1 1'/>"),
    )
    .unwrap();
    let sheet = contact_sheet(&[&imported, &imported]);
    let bytes = Animation { frames: vec![sheet.clone(); 3], frames_per_second: 25 }.png();
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    assert_eq!(reader.info().animation_control.unwrap().num_frames, 3);
    let mut rgb = vec![0; sheet.rgb.len()];
    reader.next_frame(&mut rgb).unwrap();
    assert!(rgb == sheet.rgb);
}
