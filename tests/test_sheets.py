"""Filling in each system's grade sheet. Every student is made up."""

import codecs
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.classroom.sheets import Grade, fill_sheet
from grader.errors import UserError
from grader.lms.table import CsvFile

SAMPLES = {
    path.stem: path.read_text("utf-8")
    for path in sorted((Path(__file__).parent / "samples" / "sheets").glob("*.csv"))
}
JANE = Grade("4821", "Jane Doe", ("jdoe",), 92, 100, "")
quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)

# What changes in each sample when Jane gets 92 of 100.
CHANGES = {
    "canvas": ("4.50,,", "4.50,18.4,"),
    "moodle": ('grading",,', 'grading",18.4,'),
    "sakai": ('"Jane","",', '"Jane","92",'),
    "blackboard": ('"Needs Grading"', '"18.4"'),
    "brightspace": ("Jane,,", "Jane,18.4,"),
}
CANVAS_UPLOAD = """Student,ID,SIS User ID,SIS Login ID,Section,Gridwalk (902)
,,,,,Manual Posting
    Points Possible,,,,,20.00
"Doe, Jane",4821,S001,jdoe,Made-up class,18.4
"""


def filled(text: str, *grades: Grade, column: str | None = None) -> str:
    return fill_sheet(text.encode(), grades, column).data.decode()


@pytest.mark.parametrize("system", SAMPLES)
@pytest.mark.parametrize(
    ("mark", "encoding", "ending"),
    [
        (b"", "utf-8", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (b"", "utf-16-be", "\n"),
        (b"", "cp1252", "\r\n"),
        (b"", "mac_roman", "\r"),
    ],
)
def test_only_the_grade_changes(system: str, mark: bytes, encoding: str, ending: str) -> None:
    def saved(text: str) -> bytes:
        return mark + text.replace("\n", ending).encode(encoding)

    expected = SAMPLES[system].replace(*CHANGES[system], 1)
    if system == "canvas":
        expected = CANVAS_UPLOAD
    stranger = Grade("77", "Nobody", (), 1, 100, "")
    sheet = fill_sheet(saved(SAMPLES[system]), [JANE, stranger])
    assert (sheet.system.lower(), sheet.filled, sheet.data) == (system, 1, saved(expected))
    assert sheet.only_in_grades == ("Nobody (77)",)
    assert len(sheet.only_in_sheet) == 2
    assert "Müller" in sheet.only_in_sheet[0]
    assert any("a guess" in note for note in sheet.notes) == (not encoding.startswith("utf"))


@pytest.mark.parametrize("system", SAMPLES)
def test_unreadable_work_is_not_a_zero(system: str) -> None:
    sheet = fill_sheet(SAMPLES[system].encode(), [replace(JANE, total=None)])
    assert sheet.data == fill_sheet(SAMPLES[system].encode(), []).data
    assert (sheet.filled, sheet.only_in_grades) == (0, ())
    assert "unreadable" in sheet.notes[0]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (
            "sep=;\nÉtudiant;ID;Section;Labyrinthe (9)\nPoints possibles;;;12,50\nDoe;4821;A;\n",
            "Doe;4821;A;11,5",
        ),
        (
            "ID,Name,Matrikelnummer,Bewertung,Bestwertung,Änderbar,Geändert (Bewertung),Kommentar\n"
            'Teilnehmer/in4821,Jane Doe,555,,"10,00",Ja,-,\n',
            'Teilnehmer/in4821,Jane Doe,555,"9,2","10,00",Ja,-,Good',
        ),
        (
            "Efternavn\tFornavn\tBrugernavn\tI alt [Point: op til 5] |1\tA [Point i alt: 5] |2\n"
            "Doe\tJane\tJDoe\n",
            "Doe\tJane\tJDoe\t\t4.6",
        ),
        (
            "Code,Nom,Prénom,A Note <Numérique PointsMax:1000>,Fin de ligne\n#1,Doe,Jane,,#\n",
            "#1,Doe,Jane,920,#",
        ),
    ],
)
def test_translated_headers(text: str, row: str) -> None:
    assert filled(text, replace(JANE, comment="Good")).splitlines()[-1] == row


BLACKBOARD = (
    "Last Name,First Name,Username,Quiz [Total Pts: 5 Score] |1,Gridwalk [Total Pts: 5 {}] |2\n"
    "Doe,Jane,jdoe,,\n"
)
BRIGHTSPACE = "Username,Quiz Points Grade,Gridwalk {},End-of-Line Indicator\n#jdoe,,,#\n"
TWO_QUIZZES = "Student,ID,Section,Quiz 1 (7),Quiz 10 (8)\nPoints Possible,,,5,50\nDoe,4821,A,,\n"


@pytest.mark.parametrize("column", ["Quiz 1", "quiz1", "Quiz 1 (7)", "7"])
def test_naming_the_column(column: str) -> None:
    assert filled(TWO_QUIZZES, JANE, column=column).endswith("Doe,4821,A,4.6\n")


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        (TWO_QUIZZES, None, r"--column NAME with one of:\n  Quiz 1 \(7\)\n  Quiz 10 \(8\)"),
        (TWO_QUIZZES, "Section", "no grade column called 'Section'"),
        (TWO_QUIZZES.replace(",5,", ",0,"), "Quiz 1", "'0' as the maximum"),
        (TWO_QUIZZES.replace(",5,", ",1.000,"), "Quiz 1", "two ways"),
        (TWO_QUIZZES + "Roe, Sam,4823,A,1,2\n", "Quiz 1", "Line 4 "),
        (TWO_QUIZZES + '"Roe,4823,A,1,2\n', "Quiz 1", "Line 4 .* stray quote"),
        ("Student,ID,Section\nDoe,1,A\n", None, "no column that takes points"),
        ("Student,ID,Section,A (1)\n", None, "lists no students"),
        ("Identifier,Grade,Scale\nParticipant 1,,Pass\n", None, "on a scale"),
        ("Student,ID,Section,A (1)\nDoe,1,X,B+\n", None, "'A .1.' takes no points"),
        ("Student,ID,Section,A (1)\nPoints Possible,,,(read only)\nDoe,1,X,\n", "A", "no points"),
        (BLACKBOARD.format("Letter"), None, "'Gridwalk .*' takes no points"),
        (BLACKBOARD.format("Honours scale"), "Gridwalk", "takes no points"),
        (BLACKBOARD.format("Complete/Incomplete"), "2", "takes no points"),
        (BRIGHTSPACE.format("Scheme Symbol"), None, "takes no points"),
        (BRIGHTSPACE.format("Points Grade <SelectBox MaxPoints:4>"), None, "takes no points"),
        (SAMPLES["sakai"].replace("SCORE_", "LETTER_"), None, "graded as 'LETTER_GRADE_TYPE'"),
        ("name,score\nJane,3\n", None, "It begins: 'name,score'"),
        ("PK\x03\x04", None, "workbook"),
        ("", None, "empty"),
    ],
)
def test_unusable_sheet(text: str, column: str | None, cause: str) -> None:
    with pytest.raises(UserError, match=cause):
        fill_sheet(text.encode(), [], column)


def test_names_match_only_without_an_id_and_when_unique() -> None:
    text = SAMPLES["brightspace"] + "#S004,#sroe2,Roe,Sam,,#\n"
    people = {"1-9": "Jane Doe", "2-9": "Jane Doe", "3-9": "JOSÉ MÜLLER", "4-9": "Sam Roe"}
    sheet = fill_sheet(text.encode(), [Grade(*who, (), 50, 100, "") for who in people.items()])
    assert sheet.data.decode() == text.replace("José,,", "José,10,")
    assert sheet.only_in_grades == ("Jane Doe (1-9)", "Jane Doe (2-9)", "Sam Roe (4-9)")
    assert sheet.notes[0] == "Matched by name, because no id matched: JOSÉ MÜLLER (3-9)."
    assert "not unique" in sheet.notes[1]

    folder = replace(JANE, student="jane_doe", name="jane_doe", aliases=())
    assert filled(SAMPLES["canvas"], folder) == CANVAS_UPLOAD
    namesake = replace(JANE, student="9999", aliases=())
    assert filled(SAMPLES["moodle"], namesake) == SAMPLES["moodle"]


def test_numbers_are_looked_up_in_one_column() -> None:
    text = "Student,ID,SIS User ID,Section,A (1)\nA,1,002,,\nB,2,003,,\nC,9,004,,\n"
    sheet = fill_sheet(text.encode(), [Grade(str(n), "x", (), n, 100, "") for n in (2, 3, 4)])
    assert sheet.data.decode().splitlines()[1:] == ["A,1,002,,2", "B,2,003,,3", "C,9,004,,4"]
    assert sheet.notes == ("The sheet gives no maximum, so the points were not scaled.",)


def test_a_blank_maximum_in_one_row_is_still_scaled() -> None:
    assert ",18.4,,Yes" in filled(SAMPLES["moodle"].replace("20.00", "", 1), JANE)


def test_what_the_instructor_entered_is_respected() -> None:
    text = SAMPLES["canvas"].replace("4.50,,", "4.50,EX,")
    sheet = fill_sheet(text.encode(), [JANE, Grade("4823", "Sam", (), 0, 100, "")])
    assert sheet.data.decode().splitlines()[3:] == ['"Roe, Sam",4823,S003,sroe,Made-up class,0']
    assert sheet.notes[:2] == (
        "Not filled in, because the sheet excuses them: Doe, Jane (4821).",
        "An earlier grade was replaced: Roe, Sam (4823).",
    )
    commented = SAMPLES["moodle"].replace(",-,\n", ",-,See me\n")
    assert "Good" not in filled(commented, replace(JANE, comment="Good"))


def test_points_go_beside_a_scheme_symbol() -> None:
    text = "Username,A Scheme Symbol,A Points Grade,End-of-Line Indicator\n#jdoe,B,,#\n"
    assert filled(text, JANE, column="A").endswith("#jdoe,B,92,#\n")


OLD, NEW = "a 0/8, b 1.5/2, c 3/3. 1 day late: 10% off.", "a 8/8, b 2/2, c 3/3."


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (OLD, "{}"),
        (f"{OLD} [gridwalk]", "{}"),
        (f"See me. {OLD} [gridwalk] Well done.", "See me. {} Well done."),
        (f"<p>{OLD}</p><p>See me.</p>", "<p>{}</p><p>See me.</p>"),
        ("[gridwalk] Set by hand. [gridwalk] See me.", "{} See me."),
        ("Quiz 3/10. See me.", "Quiz 3/10. See me."),
    ],
)
def test_an_earlier_runs_comment_goes_and_a_teachers_stays(before: str, after: str) -> None:
    text = SAMPLES["moodle"].replace(",-,\n", f',-,"{before}"\n', 1)
    row = filled(text, replace(JANE, comment=NEW)).splitlines()[1]
    assert row.endswith(',"' + after.format(f"{NEW} [gridwalk]") + '"')


def test_a_comment_without_scores_is_replaced_if_it_was_signed() -> None:
    first = fill_sheet(SAMPLES["moodle"].encode(), [replace(JANE, comment="By hand.")], signed=True)
    assert b"By hand." in first.data
    assert b"By hand." not in fill_sheet(first.data, [JANE]).data


def test_words_removed_with_an_unmarked_comment_are_shown() -> None:
    text = SAMPLES["moodle"].replace(",-,\n", f',-,"{OLD} See me."\n', 1)
    assert "See me." in " ".join(fill_sheet(text.encode(), [replace(JANE, comment=NEW)]).notes)


def test_moodle_gets_text_and_no_more_than_its_maximum() -> None:
    grade = replace(JANE, total=110, comment='=1+1, <b>"李"</b>\n\x1bok')
    row = fill_sheet(SAMPLES["moodle"].encode("cp1252"), [grade]).data.splitlines()[1]
    assert b",20,20.00," in row
    assert row.endswith(b',"&#61;1+1, &lt;b&gt;""&#26446;""&lt;/b&gt;<br> ok"')


@quick
@given(st.text(',;"a \r\n'))
def test_parsing_loses_nothing(text: str) -> None:
    table = CsvFile(f"a{text}".encode())
    assert table.encode(table.rows(",", strict=False)) == f"a{text}".encode()


@quick
@given(
    sample=st.sampled_from([*SAMPLES.values(), ""]),
    edits=st.lists(
        st.tuples(
            st.integers(0, 500),
            st.integers(0, 30),
            st.binary(max_size=6) | st.sampled_from([b",", b'"', b"\n", b"\xff\xfe", b"0"]),
        ),
        max_size=4,
    ),
    comment=st.text(),
)
def test_any_bytes(sample: str, edits: list[tuple[int, int, bytes]], comment: str) -> None:
    data = sample.encode()
    for start, length, new in edits:
        data = data[:start] + new + data[start + length :]
    with suppress(UserError):
        assert fill_sheet(data, [replace(JANE, comment=comment)]).column
