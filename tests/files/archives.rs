use crate::plugin::{on_path, on_stdin};
use crate::samples::{RULE, folder, gather, gzip, objects, tar, xz, zip};

#[test]
fn every_packing_gives_the_findings_of_the_folder() {
    let files = gather(&objects());
    let expected = on_path(folder(&files).path(), &[]).findings();
    assert_eq!(expected[0]["rule"], RULE);
    let nested = zip(&vec![("case/must-gather.tar.gz".to_owned(), gzip(&tar(&files)))]);
    for archive in [tar(&files), gzip(&tar(&files)), xz(&tar(&files)), zip(&files), nested] {
        let misnamed = folder(&vec![("notes.txt".to_owned(), archive.clone())]);
        assert_eq!(on_path(&misnamed.path().join("notes.txt"), &[]).findings(), expected);
        assert_eq!(on_stdin(archive, &[]).findings(), expected);
    }
}

#[test]
fn the_order_of_an_archive_s_files_does_not_matter() {
    let mut files = gather(&objects());
    let expected = on_stdin(tar(&files), &[]).report();
    files.reverse();
    assert_eq!(on_stdin(tar(&files), &[]).report(), expected);
}

#[test]
fn an_archive_that_is_cut_off_yields_what_was_readable() {
    let mut files = gather(&objects());
    let mut rng = fastrand::Rng::with_seed(1);
    files.push(("audit_logs/audit.log".to_owned(), std::iter::repeat_with(|| rng.u8(..)).take(400_000).collect()));
    for mut archive in [tar(&files), gzip(&tar(&files)), xz(&tar(&files)), zip(&files)] {
        archive.truncate(archive.len() - 100_000);
        let run = on_stdin(archive, &[]);
        assert_eq!(run.rules(), [RULE]);
        run.assert_unchecked("part of standard input: it is cut short");
    }
}
