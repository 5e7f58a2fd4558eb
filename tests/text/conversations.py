"""Short messages on three subjects, to put into frames."""

import random

SUBJECTS = [
    ["canteen", "coffee", "lunch", "menu", "salad", "sandwich", "soup", "vegetarian"],
    ["laptop", "login", "network", "password", "printer", "router", "screen", "software"],
    ["barrier", "bicycle", "car", "garage", "permit", "space", "ticket", "van"],
]
WORDS = {word for subject in SUBJECTS for word in subject}
PEOPLE = ["Mara Quill", "Ines Valdry", "Oskar Penhale", "Rose"]
LABELS = [row % 3 for row in range(150)]


def message(rng, subject):
    return "The {} and the {} with the {}".format(*rng.sample(SUBJECTS[subject], 3))


def framed(form):
    """Return a text for each of `LABELS`, in a form that has fields such as {who} and {said}."""
    rng = random.Random(0)
    return [
        form.format(
            who=rng.choice(PEOPLE),
            other=rng.choice(PEOPLE),
            said=message(rng, subject),
            more=message(rng, subject),
            word=rng.choice(SUBJECTS[subject]),
            day=rng.randint(1, 28),
            hour=rng.randint(1, 12),
            half=rng.choice(["AM", "PM"]),
            weekday=rng.choice(["Monday", "Friday", "Sunday"]),
            month=rng.choice(["January", "March", "May"]),
            filler=rng.choice(["Um, yeah,", "Uh, okay,", ""]),
        )
        for subject in LABELS
    ]


def with_inserts(inserts, n_words=4):
    """Return texts of random words of a subject, with that subject's insert somewhere in each."""
    rng = random.Random(0)
    texts = []
    for subject in LABELS:
        words = rng.choices(SUBJECTS[subject], k=n_words)
        words.insert(rng.randint(0, n_words), rng.choice(inserts[subject].split("|")))
        texts.append(" ".join(words))
    return texts
