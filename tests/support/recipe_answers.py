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
