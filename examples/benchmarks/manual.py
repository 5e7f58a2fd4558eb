"""Run the manual's examples on their real data, and write what they print into the pages.

    python examples/benchmarks/manual.py [PAGE ...]

A block marked `output` gets the output of the block of code before it. Read the changes afterwards,
since the prose quotes topics and figures from them. It runs on one thread.
"""

import contextlib
import io
import re
import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import torch
from common import held_file, read_lines

from sktopics import _cli

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"```(?P<kind>\w+)\n(?P<body>.*?)```", re.DOTALL)
COMMAND = re.compile(r"^sktopics (.*)", re.MULTILINE)
PAGE_WIDTH = 140  # characters

# The subjects of banking77 that make tickets.csv, and the team that would answer each.
TEAMS = {
    "card_arrival": "cards",
    "lost_or_stolen_card": "cards",
    "change_pin": "cards",
    "declined_cash_withdrawal": "cash",
    "exchange_rate": "cash",
    "request_refund": "payments",
    "transaction_charged_twice": "payments",
    "pending_top_up": "payments",
    "terminate_account": "accounts",
    "why_verify_identity": "accounts",
}
NEW_SUBJECT = "age_limit"  # only new_tickets.csv has it
LABELLED_A_TEAM = 10


def write_files():
    """Write the files that the examples read into the working folder."""
    requests = read_lines("feedback/banking77").sample(frac=1, random_state=0)
    requests = requests.rename(columns={"label": "subject"})
    is_known = requests["subject"].isin(TEAMS)
    is_new = requests["subject"] == NEW_SUBJECT
    is_early = requests["split"] == "train"
    tickets = requests[is_early & is_known]
    teams = tickets["subject"].map(TEAMS)
    tickets = tickets.assign(team=teams.where(teams.groupby(teams).cumcount() < LABELLED_A_TEAM))
    tickets[["text", "subject", "team"]].to_csv("tickets.csv", index=False)
    later = requests[~is_early & (is_known | is_new)]
    later[["text", "subject"]].to_csv("new_tickets.csv", index=False)
    pd.read_csv(held_file("feedback/lounges.csv.gz"), dtype=str).to_csv("lounges.csv", index=False)
    pd.read_csv(held_file("politics/gadarian.csv")).to_csv("gadarian.csv", index=False)


def run(kind, body, names):
    """Return what a block of Python or of commands prints, without its progress."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if kind == "python":
            exec(body, names)
        else:
            for line in COMMAND.findall(body):
                _cli.main([*shlex.split(line, comments=True), "--traceback"])
    return "".join(f"{line.rstrip()}\n" for line in printed.getvalue().strip("\n").splitlines())


def refresh(page):
    """Return the page with new outputs. Code that no output depends on is not run."""
    waiting = []
    names = {}

    def replace(block):
        if block["kind"] == "output":
            printed = [run(kind, body, names) for kind, body in waiting]
            waiting.clear()
            return f"```output\n{printed[-1]}```"
        if block["kind"] in ("python", "sh") and not block["body"].startswith("# This needs"):
            waiting.append((block["kind"], block["body"]))
        return block[0]

    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_files()
        return BLOCK.sub(replace, page)


if __name__ == "__main__":
    torch.set_num_threads(1)
    pd.options.display.width = PAGE_WIDTH
    pd.options.display.max_columns = None
    for path in map(Path, sys.argv[1:] or [ROOT / "README.md", *sorted(ROOT.glob("doc/*.md"))]):
        page = path.read_text("utf-8")
        if "```output" in page:
            path.write_text(refresh(page), "utf-8")
            print(path.name, flush=True)
