"""The artificial data of studies/, which reach what the examples do not."""

import datetime
import gzip
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
from scipy.special import expit

STUDIES = Path(__file__).parent / "studies"
PEOPLE, PLOTS = 240, 36


def write_studies(folder: Path) -> list[Path]:
    """Copy the specs into the folder, and write their data beside them."""
    random = np.random.default_rng(1)
    people = _people(random)
    people.to_csv(folder / "people.csv", index=False)
    _plots(random).to_csv(folder / "plots.csv", index=False)
    _write_untidy_text(people, folder)
    _write_workbook(people, folder / "people.xlsx")
    _write_typed_files(people, folder)
    return [Path(shutil.copy(spec, folder)) for spec in sorted(STUDIES.glob("*.yaml"))]


def _people(random: np.random.Generator) -> pd.DataFrame:
    def drawn(*values: object) -> np.ndarray:
        return random.choice(np.array(values, object), PEOPLE)

    x, z, group = random.uniform(1, 9, PEOPLE).round(1), random.normal(size=PEOPLE).round(2), drawn(*"aBc")
    linear = 0.2 * (x - 5) + 0.4 * z + 0.5 * (group == "B")
    latent = linear + random.logistic(size=PEOPLE)
    seen = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 700, PEOPLE), "D")
    return pd.DataFrame(
        {
            "y": (random.random(PEOPLE) < expit(linear - 0.6)).astype(int),
            "stage": np.array(["low", "mid", "high", "top"])[np.digitize(latent, [-1, 0.3, 1.5])],
            "visits": random.poisson(np.exp(0.5 + linear / 2)),
            "pressure": (120 + 8 * latent).round(1),
            "x": x,
            "z": z,
            "group": group,
            "sex": drawn("F", "T"),
            "region": drawn("NA", "EU", "Zürich"),
            "code": drawn("01", "1", "02"),
            "dose": drawn(1, 2, 4, 100000, -99),
            "lab": drawn("<5", "6", "7.5", "9", "12", "15", "20", ""),
            "smoker": drawn("TRUE", "false", "True", "FALSE", "true", "NA"),
            "year": random.integers(1990, 2020, PEOPLE),
            "income": random.integers(900, 99000, PEOPLE) + 0.5,
            "years": random.uniform(0.5, 3, PEOPLE).round(2),
            "seen": seen,
            "left": seen + pd.to_timedelta(random.integers(1, 900, PEOPLE), "h"),
            "copies": drawn(0, 1, 1, 2, 3, 5),
            "site": np.arange(PEOPLE) // 12,
            "set": np.arange(PEOPLE) // 4,
            "first": np.arange(PEOPLE) % 4 == latent.reshape(-1, 4).argmax(axis=1).repeat(4),
        }
    ).infer_objects()


def _plots(random: np.random.Generator) -> pd.DataFrame:
    """Overdispersed rows of counts."""
    x, group = random.uniform(1, 9, PLOTS).round(1), np.tile(list("abc"), PLOTS // 3)
    trials = random.integers(15, 30, PLOTS) * (np.arange(PLOTS) != 7)
    events = random.binomial(
        trials, expit(-1.6 + 0.15 * x + 0.3 * (group == "b") + random.normal(0, 0.6, PLOTS))
    )
    some = random.binomial(trials - events, random.uniform(0.2, 0.7, PLOTS))
    columns = {"x": x, "group": group, "trials": trials, "events": events, "some": some}
    return pd.DataFrame(columns).assign(
        none=trials - events - some, copies=random.integers(1, 4, PLOTS), site=np.arange(PLOTS) // 3
    )


def _write_untidy_text(people: pd.DataFrame, folder: Path) -> None:
    european = people[["y", "z", "region", "seen"]].assign(
        income=[f"{one:,.2f}".translate(str.maketrans(",.", ".,")) for one in people.income],
        seen=people.seen.dt.strftime("%d.%m.%y"),
        left=people.left.dt.strftime("%d %b %Y %H:%M"),
    )
    header, *rows = european.to_csv(sep=";", decimal=",", index=False).splitlines()
    lines = [
        "Enquête de 2024",
        "",
        header.upper(),
        "0/1;SD;;;EUR;",
        *(f"{row};" for row in rows),
        ";;;;;",
        " ",
    ]
    (folder / "european.csv").write_bytes("\r\n".join(lines).encode("cp1252"))

    names = {
        "y": "data",
        "x": "T",
        "z": ' a "b" \\ #c ',
        "group": "if",
        "years": "体重",
        "sex": "c",
        "site": "d",
    }
    levels = {"a": 'say "a"); stop("', "B": "back\\slash`\n# 😀", "c": "e\u0301\u00a0"}
    odd = people.replace({"group": levels})[list(names)].rename(columns=names)
    odd.to_csv(folder / "it's é.tsv", sep="\t", index=False, encoding="utf-16")

    spaced = (
        people[["y", "x", "group"]].assign(height=np.where(people.z > 0, '6"', '5"')).to_string(index=False)
    )
    (folder / "people.txt.gz").write_bytes(gzip.compress(f"\ufeff{spaced}".encode()))


def _write_workbook(people: pd.DataFrame, path: Path) -> None:
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet, table = book.create_sheet("Wave 2"), people[["site", "y", "x", "dose", "first", "seen", "left"]]
    for row in [[], ["A title"], list(table), ["units"], *table.itertuples(index=False)]:
        sheet.append([None, *row])
    sheet["D9"], sheet["D10"], sheet["D11"] = " 2.5", "#N/A", "NA"
    for first in range(5, 5 + PEOPLE, 12):
        sheet.merge_cells(f"B{first}:B{first + 11}")
    book.save(path)


def _write_typed_files(people: pd.DataFrame, folder: Path) -> None:
    typed = people[["y", "x", "dose", "group", "left"]].assign(seen=people.seen.dt.date)
    labels = {"dose": {1: "low", 2: "middle", 4: "high", 100000: "huge"}}
    pyreadstat.write_sav(
        typed, folder / "people.sav", variable_value_labels=labels, missing_ranges={"dose": [-99]}
    )
    pyreadstat.write_xport(typed, folder / "people.xpt")
    single = typed.astype({"x": np.float32}).drop(columns="seen").assign(seen=people.seen)
    single.to_stata(folder / "people.dta", write_index=False, convert_dates={"seen": "td"})
    single.assign(
        group=pd.Categorical(people.group, ["c", "a", "B"], ordered=True),
        seen=people.seen.dt.date,
        left=people.left.dt.tz_localize(datetime.UTC).dt.tz_convert("Europe/Berlin"),
    ).to_parquet(folder / "people.parquet")
