import pandas as pd
import pytest

from sktopics.datasets._documents import read_documents


@pytest.fixture
def read(tmp_path):
    def read(values, **options):
        path = tmp_path / "file.tsv"
        path.write_text("text\tday\n" + "".join(f"x\t{v}\n" for v in values), encoding="utf-8")
        return read_documents(path, date_column="day", **options).dates

    return read


@pytest.mark.parametrize(
    "values",
    [
        ["2024-02-01", "2024-01-31"],
        ["01/02/2024", "31/01/2024"],
        ["2/1/2024", "1/31/2024"],
        ["2/1/24 3:00 PM", "1/31/24 12:00 AM"],
        ["01.02.2024 09:30", "31.01.2024 09:30"],
        ["2024/02/01", "2024.1.31"],
        ["1 Feb 2024", "January 31, 2024"],
        ["01-Feb-24", "31-Jan-24"],
        ["20240201", "20240131"],
        ["45323", "45322.5"],
        ["1706745600", "1706659200000"],
        ["2024-01-31T23:00:00-05:00", "2024-01-31T10:00:00Z"],
        ["Wed, 31 Jan 2024 23:00:00 EST", "Wed, 31 Jan 2024 10:00:00 +0100"],
        ["2024年2月1日", "2024年1月31日"],
    ],
    ids=str,
)
def test_spellings_of_the_same_days(read, values):
    assert read(values).strftime("%Y-%m-%d").tolist() == ["2024-02-01", "2024-01-31"]


def test_years_months_and_missing_values(read):
    dates = read(["1605", "1999.0", "2024-03", "", "NA"])
    assert dates[:3].strftime("%Y-%m").tolist() == ["1605-01", "1999-01", "2024-03"]
    assert dates[3:].isna().all()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["01/01/2024", "01/02/2024"], "'01/02/2024' at line 3 .* its day or its month"),
        (["31/01/2024", "01/31/2024"], "mix day first"),
        (["24-01-31"], "start or end with its year"),
        (["2024-01-31", "soon"], "'soon' as a date, at line 3"),
        (["today"], "'today'"),
        (["March 3"], "'March 3'"),
        (["12:30"], "'12:30'"),
        (["7"], "'7'"),
        (["2024-13-01"], "'2024-13-01'"),
        (["30/02/2024"], "'30/02/2024'"),
    ],
)
def test_doubtful_dates_are_never_guessed(read, values, message):
    with pytest.raises(ValueError, match=message):
        read(values)


def test_date_format_settles_the_order(read):
    assert read(["01/02/2024"], date_format="%m/%d/%Y")[0] == pd.Timestamp("2024-01-02")
    with pytest.raises(ValueError, match="must match '%Y'"):
        read(["01/02/2024"], date_format="%Y")
