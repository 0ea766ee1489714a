"""Our errors on the public sets, beside those that peers.csv records for other programs."""

import csv

from harness import DATA, connect, error_percent, load_public, unavailable

# Each method's column in peers.csv.
COLUMNS = {
    "ebcc": "ebcc",
    "bwa": "bwa",
    "one_coin": "crowdkit_one_coin",
    "glad": "crowdkit_glad",
    "mace": "crowdkit_mace",
    "wawa": "crowdkit_wawa",
    "kos": "crowdkit_kos",
    "mmsr": "crowdkit_mmsr",
}


def recorded_errors():
    if not (DATA / "peers.csv").exists():
        unavailable(f"no peers.csv in {DATA}")
    with (DATA / "peers.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def paired_errors():
    """Per method and set: our error and the peer's in percent, wherever the peer has one."""
    errors = {method: {} for method in COLUMNS}
    db = connect()
    for record in recorded_errors():
        load_public(db, record["set"])
        for method, column in COLUMNS.items():
            if record[column]:
                errors[method][record["set"]] = error_percent(db, method), float(record[column])
    db.close()
    return errors
