import pytest

from sktopics._words.masking import MASKED_ADDRESS, MASKED_NUMBER, mask_details


@pytest.mark.parametrize(
    "address",
    [
        "ann.lee@example.org",
        "Ann.O'Neil+shop@mail.example.co.uk",
        "jürgen@müller.example",
        "ann%40example.org",
        "ann [at] example.org",
        "5550199123@example.org",
        "ann&co@example.org",
        "ann@ example.org",
        "ann at example dot org",
        "ann.lee@exam",
    ],
)
def test_addresses_are_masked(address):
    assert mask_details(f"Write to <{address}>.") == f"Write to <{MASKED_ADDRESS}>."
    assert mask_details(f"请联系{address}谢谢") == f"请联系{MASKED_ADDRESS}谢谢"


@pytest.mark.parametrize(
    "number",
    [
        "+44 20 7946 0958",
        "+44 (0)20 7946 0958",
        "(+44) 7700 900123",
        "+1.212.555.0199",
        "+12125550199",
        "020 7946 2019",
        "(212) 555-0199",
        "1-800-555-0100",
        "212.555.0199",
        "212\u2011555\u20110199",
        "555-0199",
        "2125551000",
        "06 39 98 12 34",
        "06.12.20.19.78",
        "030 / 23125 678",
        "612 345 678",
        "8 (495) 123-45-67",
        "98765 43210",
        "090\u30fc1234\u30fc5678",
        "+55 (11) 91234-5678",
        "0470/12.34.56",
        "04/2019 345",
        "4111_1111_1111_1111",
        "4111\u200b1111\u200b1111\u200b1111",
        "٠٥٠١٢٣٤٥٦٧",
        "4111 1111 1111 1111",
        "4111-1111-2019-2020",
        "4111\xa01111\xa01111\xa01111",
        "3782 822463 10005",
        "4111111111111111",
        "31926819",
        "60-16-13 31926819",
        "GB29 NWBK 6016 1331 9268 19",
        "gb29-nwbk-6016-1331-9268-19",
        "DE89370400440532013000",
        "FR14 2004 1010 0505 0001 3M02 606",
    ],
)
def test_numbers_are_masked(number):
    for form in ("Use {} from now.", "No:{}.", "电话{}谢谢", "On 2024-01-15 {} 10:30", "$20 {}"):
        if not (form.startswith("$") and number == "612 345 678"):  # that is one amount
            assert mask_details(form.format(number)) == form.format(MASKED_NUMBER)


@pytest.mark.parametrize(
    "figure",
    [
        "2024-01-15",
        "2024-01-15T10:30:00.123456",
        "15/01/2024 9:05",
        "01.01.2020-31.12.2020",
        "1/5/24 - 12/31/24",
        "20240115",
        "May 15 2024 10 people",
        "1990-1995",
        "2019/2020",
        "2019 2020 2021",
        "09:00-17:30",
        "0830-0930",
        "06.30 - 08.30",
        "03/2023 - 04/2024",
        "the account 2019-2020",
        "a call on 2024-01-15",
        "$1,234,567.89",
        "£12345678",
        "1.234.567,89 €",
        "123 456 789 EUR",
        "1 500 000",
        "250 000 000",
        "25000000",
        "123,456,789",
        "5000-10000",
        "500-1000",
        "3.14159265",
        "12.5 13.7 14.2 15.9",
        "1 2 3 4 5 6 7 8 9 10",
        "6-4 6-3 7-5 6-2",
        "flight BA2490, seat 12A, order 48213",
        "10 @ 5.50",
        "@ann",
    ],
)
def test_ordinary_figures_stay(figure):
    assert mask_details(f"It was {figure}.") == f"It was {figure}."


@pytest.mark.parametrize("number", ["19991231", "12 345 678", "2019 2345", "900 123 000", "551234"])
@pytest.mark.parametrize("label", ["Account no. ", "my phone number is ", "Tel: ", "call me on "])
def test_a_label_tells_a_number_from_a_figure(label, number):
    assert mask_details(f"{label}{number}.") == f"{label}{MASKED_NUMBER}."
    assert mask_details(f"It was {number}.") == f"It was {number}."


@pytest.mark.parametrize("unit", ["a", "a.", "a@", "@a-", "1", "1 ", "1.", "1,000", "(1", "GB29 "])
def test_long_runs_do_not_hang(unit):
    assert mask_details(f"{unit * 50_000}, ann@example.org").endswith(MASKED_ADDRESS)
