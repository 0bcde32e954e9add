use bodyshop_learn::Model;
use bodyshop_learn::network::{Preset, Scaling};

use crate::support::rng;

#[test]
fn a_model_survives_its_file_and_a_bad_file_is_named() {
    let (folder, model) =
        (tempfile::tempdir().unwrap(), Model::untrained(Preset::Small, Scaling::identity(), &mut rng(1)));
    let path = folder.path().join("model.safetensors");
    model.save(&path).unwrap();
    assert_eq!(Model::load(&path).unwrap(), model);
    assert_eq!(Model::load(folder.path()).unwrap(), model);

    let bytes = std::fs::read(&path).unwrap();
    let edited = |at: usize, byte: u8| [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
    let version = bytes.windows(12).position(|window| window == br#"\"version\":"#).unwrap() + 12;
    let tensor = safetensors::tensor::TensorView::new(safetensors::Dtype::U8, vec![1], &[0]).unwrap();
    let cases = [
        (edited(version, b'7'), "format version 7"),
        (edited(bytes.len() - 3, !bytes[bytes.len() - 3]), "checksum"),
        (bytes[..bytes.len() / 2].to_vec(), "not a whole bodyshop model"),
        (safetensors::serialize([("weight", tensor)], None).unwrap(), "not a whole bodyshop model"),
        (Vec::new(), "not a whole bodyshop model"),
    ];
    for (bytes, expected) in cases {
        std::fs::write(&path, bytes).unwrap();
        let error = Model::load(&path).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(expected), "{error}");
        assert!(error.to_string().contains("model.safetensors"), "{error}");
    }
}
