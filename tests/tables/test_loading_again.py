"""A table that the last document read is not read again, and nobody can tell."""

import os

from reportgen import read_table


def test_a_second_reading_is_its_own_and_follows_the_file_and_the_keys(tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text("x,y\n1,5\n2,7\n4,8\n")
    for _ in range(3):
        table = read_table(path)
        assert list(table.y) == [5, 7, 8]
        table.y.array[0] = 0

    assert read_table(path, missing=7).y.isna().sum() == 1
    assert list(read_table(path).y) == [5, 7, 8]

    before = path.stat()
    path.write_text("x,y\n1,6\n2,7\n4,8\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert list(read_table(path).y) == [6, 7, 8]
