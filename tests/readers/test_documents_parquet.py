"""Parquet: only the columns in use, nested fields, and tables that are folders."""

import json

import pytest

from sktopics.datasets import iter_documents, read_documents

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")

TEXTS = [f"the parcel {n} came very late" for n in range(12)]


def damage(path, names):
    """Overwrite these columns' data, so that reading any of them fails."""
    content = bytearray(path.read_bytes())
    group = pq.read_metadata(path).row_group(0)
    for column in map(group.column, range(group.num_columns)):
        if column.path_in_schema in names:
            start = column.dictionary_page_offset or column.data_page_offset
            size = column.total_compressed_size
            content[start : start + size] = b"\xff" * size
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "text_column", "unread"),
    [("text", None, ["raw"]), ("why", "why", ["raw"]), ("why", None, [])],
)
def test_only_the_columns_in_use_are_read(tmp_path, name, text_column, unread):
    path = tmp_path / "file.parquet"
    users = [{"city": "Oslo", "photo": b"x"}] * 12
    columns = {"vector": [[0.5]] * 12, name: TEXTS, "raw": ["x"] * 12, "user": users}
    pq.write_table(pa.table({"id": range(12), **columns}), path)
    damage(path, ["vector.list.element", "user.photo", *unread])
    documents = read_documents(path, text_column=text_column, group_column="user.city")
    assert (documents.texts, documents.groups) == (TEXTS, ["Oslo"] * 12)
    assert documents.ids == [str(n) for n in range(12)]
    with pytest.raises(ValueError, match="not a complete Parquet"):
        read_documents(path, text_column=name, group_column="vector")


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
def test_nested_fields_are_columns(tmp_path, suffix):
    turns = [{"by": "a", "said": "Hello"}, {"by": "b", "said": "Bye"}]
    records = [
        {"review": {"body": TEXTS[0], "by": {"city": "Oslo"}}, "turns": turns},
        {"review": None, "turns": []},
    ]
    path = tmp_path / f"file.{suffix}"
    if suffix == "parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    else:
        path.write_text("\n".join(map(json.dumps, records)))
    documents = read_documents(path, group_column="review.by.city")
    assert (documents.texts, documents.groups) == ([TEXTS[0], ""], ["Oslo", None])
    assert read_documents(path, text_column="turns.said").texts == ["Hello Bye", ""]
    with pytest.raises(ValueError, match=r"'review\.body'"):
        read_documents(path, text_column="review")


def test_a_map_gives_its_keys_and_its_values(tmp_path):
    answers = pa.array([[("q1", "late"), ("q2", "broken")]], pa.map_(pa.string(), pa.string()))
    pq.write_table(pa.table({"answers": answers}), tmp_path / "file.parquet")
    documents = read_documents(tmp_path / "file.parquet", text_column="answers.value")
    assert documents.texts == ["late broken"]


def test_a_partitioned_folder_keeps_its_keys_as_written(tmp_path):
    shops = ["007", "a/b c", None] * 4
    pq.write_to_dataset(pa.table({"text": TEXTS, "shop": shops}), tmp_path, partition_cols=["shop"])
    for name in ("_SUCCESS", "README.md", ".part-0.parquet.crc"):
        (tmp_path / name).write_text("not a document")
    documents = read_documents(tmp_path, group_column="shop")
    assert len(documents) == 12
    expected = dict(zip(TEXTS, shops, strict=True))
    assert dict(zip(documents.texts, documents.groups, strict=True)) == expected


@pytest.mark.parametrize("suffix", [".snappy.parquet", ""])
def test_parts_come_in_order_and_may_gain_columns(tmp_path, suffix):
    for n, text in enumerate(TEXTS):
        columns = {"text": [text]} if n < 6 else {"shop": ["a"], "text": [text]}
        pq.write_table(pa.table(columns), tmp_path / f"part-{n}{suffix}")
    assert [text for chunk in iter_documents(tmp_path, 5) for text in chunk.texts] == TEXTS
    assert read_documents(tmp_path, group_column="shop").groups == [None] * 6 + ["a"] * 6
    (tmp_path / f"part-3{suffix}").write_bytes(b"PAR1")
    with pytest.raises(ValueError, match=r"part-3.* not a complete Parquet"):
        read_documents(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(ValueError, match="Delta table"):
        read_documents(tmp_path)
