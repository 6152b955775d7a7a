use crate::plugin::{on_path, on_stdin};
use crate::samples::{DENIAL, RULE, bzip2, folder, gather, gzip, objects, tar, xz, zip, zstd};

#[test]
fn every_packing_gives_the_findings_of_the_folder() {
    let files = gather(&objects());
    let expected = on_path(folder(&files).path(), &[]).findings();
    assert_eq!(expected[0]["rule"], RULE);
    let nested = zip(&vec![("case/must-gather.tar.gz".to_owned(), gzip(&tar(&files)))]);
    for archive in [
        tar(&files),
        gzip(&tar(&files)),
        xz(&tar(&files)),
        bzip2(&tar(&files)),
        zstd(&tar(&files)),
        zip(&files),
        nested,
    ] {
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

#[test]
fn an_archive_that_is_cut_or_will_not_open_withholds_the_all_clear() {
    let whole = gzip(&tar(&vec![("a.txt".to_owned(), b"hello".into()), ("b.txt".to_owned(), DENIAL.repeat(9).into())]));
    let mut locked = zip(&vec![("a.yaml".to_owned(), b"kind: Pod".into())]);
    let index = locked.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    (locked[6], locked[index + 8]) = (1, 1);
    on_stdin(locked.clone(), &[]).assert_refused("password");
    for (archive, words) in
        [(whole[..30].to_vec(), "cut short"), (locked, "password"), (b"7z\xbc\xaf\x27\x1c".to_vec(), "7z archive")]
    {
        let run =
            on_path(folder(&vec![("notes.txt".to_owned(), b"Hello".into()), ("case".to_owned(), archive)]).path(), &[]);
        run.assert_unchecked(words);
        assert_eq!(run.status, Some(2));
    }
}

#[test]
fn a_binary_file_is_named_but_is_no_broken_read() {
    let files = vec![("notes.txt".to_owned(), b"Hello".into()), ("screen.png".to_owned(), b"\x89PNG\0\0\x01".into())];
    let run = on_path(folder(&files).path(), &[]);
    run.assert_unchecked("screen.png: it is binary");
    assert_eq!(run.status, Some(0));
}

#[test]
fn a_gather_with_no_top_folder_hides_nothing_beside_its_archive() {
    let bare =
        gather(&objects()).into_iter().map(|(path, content)| (path.splitn(3, '/').last().unwrap().to_owned(), content));
    let files = vec![("inspect.zip".to_owned(), zip(&bare.collect())), ("logs/operator.log".to_owned(), DENIAL.into())];
    assert!(on_path(folder(&files).path(), &[]).stdout.contains("rbac-forbidden"));
}
