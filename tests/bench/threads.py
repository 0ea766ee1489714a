"""What a second thread gains in the fit alone, beside what the machine's second core allows."""

import subprocess
from statistics import median

from measuring import built_program, print_table

# Method, options and turns.
FITS = [
    ("dawid_skene", "max_iter=20, tol=0", 41),
    ("auto", "", 7),
    ("m3v", "", 7),
    ("crowdsvm", "", 15),
    ("gibbs_crowdsvm", "", 7),
    ("online_crowdsvm", "", 15),
]


def gains(program, method, options, turns):
    printed = subprocess.check_output([program, method, options, str(turns)], text=True)
    times = [[float(cell) for cell in line.split()] for line in printed.splitlines()]
    gain = median(one / two for one, two, _ in times)
    return gain, median(2 * one / side_by_side for one, _, side_by_side in times)


if __name__ == "__main__":
    program = built_program("thread_gain")
    print_table(
        ["Method", "Gain of two threads", "Gain of two separate fits at once"],
        ([f"`{fit[0]}`", *gains(program, *fit)] for fit in FITS),
    )
