"""The simulated answers that three test accounts give in each real install, and the right results.

Items and accounts are numbered from 0, in the order of these lists.
"""

ACCOUNTS = ["tester1", "tester2", "tester3"]
TEXTS = [
    "Arrived early and cost little.",
    "Broke in a day.",
    "Fine, but <b>slow</b> to ship.",
    "Dear, and the café's lid leaks.",
    "Does what it says.",
    "Never arrived.",
]
MOOD = ["good", "bad", "good", "bad", "good", "bad"]
TOPICS = [["price", "delivery"], ["quality"], ["delivery"], ["price", "quality"], [], ["delivery"]]
CLASSES = ["price", "delivery", "quality"]


def mood(item, account):
    """The last account errs on two items."""
    return MOOD[item - 1 if account == 2 and item in (1, 4) else item]


def topics(item, account):
    """The last account ticks only the price, also where the others tick nothing."""
    return ["price"] if account == 2 and item in (0, 4) else TOPICS[item]


def note(item, account):
    return f"note {item} by {ACCOUNTS[account]}"


EVERY_ANSWER = [(item, account) for item in range(len(TEXTS)) for account in range(len(ACCOUNTS))]

# The other kinds of answer. The first two accounts are right, and the last one errs.
SPANS = [
    [(0, 13, "delivery"), (18, 29, "price")],
    [(0, 5, "quality")],
    [(13, 17, "delivery")],
    [(0, 4, "price"), (14, 30, "quality")],
    [],
    [(0, 13, "delivery")],
]
# In percent of a picture of 800 by 400 pixels.
BOXES = [
    [(10, 20, 30, 40, "cat"), (60, 10, 20, 50, "dog")],
    [(25, 25, 20, 60, "dog")],
    [(5, 50, 40, 30, "cat")],
    [(40, 30, 25, 25, "cat")],
    [],
    [(50.5, 12.25, 30, 70, "dog")],
]
BEST_FIRST = ["large", "medium", "small"]
BATTLES = [(left, right) for left in BEST_FIRST for right in BEST_FIRST if left != right]


def spans(item, account):
    """The last account misses one, stretches one and invents one."""
    errors = {0: SPANS[0][:1], 1: [(0, 8, "quality")], 4: [(5, 9, "price")]}
    return errors.get(item, SPANS[item]) if account == 2 else SPANS[item]


def boxes(item, account):
    """The last account misses one, moves one and invents one."""
    errors = {0: BOXES[0][:1], 2: [(7, 52, 40, 30, "cat")], 4: [(1, 1, 10, 10, "dog")]}
    return errors.get(item, BOXES[item]) if account == 2 else BOXES[item]


def transcript(item, account):
    """The last account leaves out each first word."""
    return TEXTS[item].split(" ", 1)[1] if account == 2 else TEXTS[item]


def winner(item, account):
    """The last account always picks the left."""
    left, right = map(BEST_FIRST.index, BATTLES[item])
    return "left" if left < right or account == 2 else "right"
