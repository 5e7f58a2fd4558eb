import pandas as pd
import pytest

from sktopics.datasets import read_documents


@pytest.fixture
def read(tmp_path):
    def read(values, **options):
        path = tmp_path / "file.tsv"
        path.write_text("text\tday\n" + "".join(f"x\t{v}\n" for v in values), encoding="utf-8")
        return read_documents(path, date_column="day", encoding="utf-8", **options).dates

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
        ["01/Feb/24 9:54 AM", "31/Jan/24 4:10 PM"],
        ["1 Feb 24 09:54", "Wednesday, 31st January '24"],
        ["Feb 1, 24", "Jan 31, 24 at 4:10 p.m."],
        ["01FEB24:09:54:00", "31JAN2024"],
        ["01-FEB-24 09.54.00.000000 AM", "31/Jan/2024:13:55:36 -0700"],
        ["20240201", "20240131"],
        ["45323", "45322.5"],
        ["1706745600", "1706659200000"],
        ["2024-01-31T23:00:00-05:00", "2024-01-31T10:00:00Z"],
        ["Wed, 31 Jan 2024 23:00:00 EST", "Wed, 31 Jan 2024 10:00:00 +0100"],
        ["01/02/24", "31/01/24"],
        ["2024-W05-4", "20240131T103000"],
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
        (["24/01/31", "24/02/15", "23/12/05"], "start or end with its year.*date_format"),
        (["22.01.01", "23.01.01", "24.01.01"], "start or end with its year"),
        (["24-Dec-30", "25-Jan-02", "25-Jan-15"], "start or end with its year"),
        (["Jun-25", "Jun-26", "Jul-01"], "its day or its year"),
        (["30 Jun 10:54"], "'30 Jun 10:54'"),
        (["Jun 30 10:54:00"], "'Jun 30 10:54:00'"),
        (["31/Jun/25"], "'31/Jun/25'"),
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


@pytest.mark.parametrize(
    ("value", "utc"),
    [
        ("2024/01/31 11:30:00 PM GMT+9", "14:30"),
        ("Wed Jan 31 2024 23:30:00 GMT+0100", "22:30"),
        ("Wed Jan 31 2024 23:30:00 GMT+0100 (Central European Standard Time)", "22:30"),
        ("2024-01-31 23:30 UTC+02:00", "21:30"),
        ("2024-01-31 03:30 (UTC-5)", "08:30"),
        ("31/01/2024 23:30 gmt +5:30", "18:00"),
        ("Jan 31, 2024 3:30 UTC\u22123", "06:30"),
        ("Wed, 31 Jan 2024 23:30:00 GMT+0100", "22:30"),
        ("Wed Jan 31 23:30:00 +0100 2024", "22:30"),
        ("2024-01-31 23:30 UTC", "23:30"),
        ("2024/01/31 9:05:00 AM EST", "14:05"),
        ("31/Jan/24 9:05 AM PST", "17:05"),
        ("31.01.2024 09:05 (CET)", "08:05"),
        ("Wed Jan 31 09:05:00 JST 2024", "00:05"),
        ("Wed, 31 Jan 2024 09:05:00 +0100 (CET)", "08:05"),
        ("2024-01-31 09:05:00 +0530 IST", "03:35"),
        ("January 31, 2024 9:05am ET", "14:05"),
        ("2024-01-31 09:05 America/New_York", "14:05"),
        ("2024-01-31T09:05:00+01:00[Europe/Paris]", "08:05"),
    ],
)
def test_an_offset_keeps_its_sign(read, value, utc):
    assert read([value])[0] == pd.Timestamp(f"2024-01-31 {utc}")


@pytest.mark.parametrize(
    "value", ["0001-01-01", "0001-01-01T00:00:00+01:00", "1/1/0001 12:00:00 AM", "9999-12-31"]
)
def test_the_ends_of_time_are_missing_dates(read, value):
    with pytest.warns(UserWarning, match="counts as missing"):
        assert read(["2024-01-31", value]).isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("values", "days"),
    [
        (["Nov-24", "Dec-24", "Jan-25"], ["2024-11-01", "2024-12-01", "2025-01-01"]),
        (["31-Dec-05", "31-Dec-24"], ["2005-12-31", "2024-12-31"]),
        (["15-Mar-98", "15-Mar-07"], ["1998-03-15", "2007-03-15"]),
    ],
)
def test_the_column_shows_that_a_short_number_is_the_year(read, values, days):
    assert read(values).strftime("%Y-%m-%d").tolist() == days


def test_a_zones_name_works_with_a_layout(read):
    dates = read(["01/02/2024 9:05 PM EST"], date_format="%m/%d/%Y %I:%M %p %Z")
    assert dates[0] == pd.Timestamp("2024-01-03 02:05")


def test_a_name_that_several_zones_share_is_not_guessed(read):
    with pytest.warns(UserWarning, match="'IST'.*stay as written"):
        assert read(["2024-01-31 09:05 IST"])[0] == pd.Timestamp("2024-01-31 09:05")
