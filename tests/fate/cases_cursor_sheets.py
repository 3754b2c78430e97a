"""Cursor tracks as people save them: from spreadsheets, loggers and web pages."""

import re

import fate
from cursor_inputs import FRAME, VERSION_1, column, log_of, new_file, played, refuses_track
from fate import Job, refused, same, test

CLEAN = "0 10 20 0 default\n0.04 1104.5 -3 4 default\n0.08 30 40.25 0 hidden\n"
WANTED = [("10", "20", "0", "1"), ("1104.5", "-3", "4", "1"), ("30", "40.25", "0", "0")]
CSV, TSV = CLEAN.replace(" ", ","), CLEAN.replace(" ", "\t")
GERMAN = CLEAN.replace(" ", ";").replace(".", ",")
HEADER = "time,x,y,buttons,shape\n"
NBSP, MINUS = "\N{NO-BREAK SPACE}", "\N{MINUS SIGN}"


def warnings(content, options="", frames=3):
    """What the filter says of a track that it reads."""
    return re.findall(r"cursor_track_\d @ \w+\] (.*)", log_of(f"cursor_track={new_file(content)}{options}", frames))


def states(content, options=""):
    frames = played(new_file(content), 3, options)
    return [tuple(frame[key] for key in ("x", "y", "buttons", "visible")) for frame in frames]


def reads(content, options=""):
    same(states(content, options), WANTED)
    same(warnings(content, options), [])


def quoted(text):
    return re.sub(r"[^ \n]+", r'"\g<0>"', text)


def timed(*times):
    return "".join(f"{time},{line.split(',', 1)[1]}\n" for time, line in zip(times, CSV.splitlines()))


for name, *arguments in (
    ("plain", CLEAN),
    ("commas", CSV),
    ("commas_and_spaces", CSV.replace(",", " , ")),
    ("commas_then_spaces", (HEADER + CSV).replace(",", ", ")),
    ("semicolons", CSV.replace(",", ";")),
    ("semicolons_and_decimal_commas", GERMAN),
    ("tabs_and_decimal_commas", TSV.replace(".", ",")),
    ("spaces_and_decimal_commas", CLEAN.replace(".", ",")),
    ("quoted_cells", quoted(CLEAN).replace(" ", ",")),
    ("quoted_words", quoted(CLEAN)),
    ("quoted_decimal_commas", quoted(CLEAN.replace(".", ",")).replace(" ", ",")),
    ("excel", "\ufeff" + ("sep=;\nZeit;X;Y;Buttons;Shape\n" + GERMAN).replace("\n", "\r\n")),
    ("cr_and_no_last_line_break", (HEADER + CSV).replace("\n", "\r").rstrip()),
    ("empty_trailing_cells", (HEADER + CSV).replace("\n", ",,\n") + ",,,,,,\n"),
    ("empty_optional_cells", "0,10,20,,\n,,,,\n0.04,1104.5,-3,4,\n0.08,30,40.25,,Hidden\n"),
    ("empty_buttons_between_tabs", TSV.replace("\t0\th", "\t\th")),
    ("comments", '"# Take 2, edited",,,,\n' + CSV.replace("default\n", 'default # it is 5", or "so\n')),
    ("a_title", "Mouse x and y over time\n\n" + CSV),
    ("details_above_the_header", "Clip 3,,\nExported,2024-01-02,me\nScreen,1920,1080\n,,\n" + HEADER + CSV),
    ("a_header_with_spaces", "Time (s)  X  Y  Buttons  Shape\n" + CLEAN),
    ("a_repeated_header", HEADER + CSV.replace("\n", "\n" + HEADER, 1)),
    ("a_markdown_fence", f"```csv\n{HEADER}{CSV}```\n"),
    ("reversed_columns", "".join(",".join(line.split(",")[::-1]) + "\n" for line in (HEADER + CSV).splitlines())),
    ("numpys_header", "# x,y,t,buttons,shape\n" + re.sub(r"(?m)^(.*?),(.*?,.*?),", r"\2,\1,", CSV)),
    ("other_names", ",Timestamp,Mouse X (px),pos_y,Button,Cursor shape\n" + re.sub(r"(?m)^0", "7,0", CSV)),
    ("unknown_columns", "note,id," + HEADER + re.sub(r"(?m)^0", '"a, ""b"";\nc #1",#REF!,0', CSV)),
    ("an_error_value_in_an_unknown_column", "speed," + HEADER + re.sub(r"(?m)^0", "#DIV/0!,0", CSV)),
    ("thousands_commas", CSV.replace("1104.5", '"1,104.5"')),
    ("thousands_points", GERMAN.replace("1104", "1.104")),
    ("thousands_spaces", GERMAN.replace("1104", f"1{NBSP}104")),
    ("three_decimals_after_a_comma", GERMAN.replace("40,25", "40,250")),
    *((f"space_{ord(space):04x}", CLEAN.replace(" ", space)) for space in "\xa0\u2003\u2009\u202f\u3000"),
    ("one_no_break_space", CLEAN.replace("10 20", f"10{NBSP}20")),
    ("padding_that_cannot_be_seen", CSV.replace(",", f"\u200b,{NBSP}\u200e")),
    *((f"minus_{ord(minus):04x}", CLEAN.replace("-", minus)) for minus in "\u2212\u2013\uff0d"),
    ("full_width_digits", CSV.replace("30,", "\uff13\uff10\uff0c")),
    ("milliseconds_by_option", timed(0, 40, 80), ":time_unit=ms"),
    ("milliseconds_by_header", HEADER.replace("time", "time_ms") + timed(0, 40, 80)),
    ("microseconds_by_header", HEADER.replace("time", "t [\N{MICRO SIGN}s]") + timed(0, 40000, 80000)),
    ("a_row_of_units", HEADER + "ms,px,px,,\n" + timed(0, 40, 80)),
    ("an_option_over_the_header", HEADER.replace("time", "ms") + CSV, ":time_unit=s"),
    *(
        (f"unix_{unit}", timed(*(1_700_000_000 * ticks + n * ticks // 25 for n in range(3))), ":offset=1700000000")
        for unit, ticks in (("ms", 10**3), ("us", 10**6), ("ns", 10**9))
    ),
    ("a_given_separator", GERMAN, ":separator=semicolon"),
):
    fate.add(f"cursor_sheets.reads_{name}", reads, *arguments)


@test
def keyword_lines_pass_through_a_spreadsheet():
    text = re.sub("#.*", "", VERSION_1.read_text())
    for saved in (
        text.replace(" ", ",").replace("\n", ",,\n"),
        text.replace(" ", ";").replace(".", ","),
        re.sub(r"(?m)^[-\d].*", lambda row: row[0].replace(" ", ","), re.sub(r"(?m)^[a-z].*", r'"\g<0>",,', text)),
        text.replace(" ", NBSP).replace("-0", MINUS + "0"),
    ):
        same(played(new_file(saved), 22, rate=10), played(VERSION_1, 22, rate=10), saved)


@test
def the_fuzzers_seed_reads():
    frames = played(fate.ROOT / "tests/cursor/track-sheet.csv", 1)
    same([frames[0][key] for key in ("x", "y", "ref_w")], ["1104.5", "-20", "1920"])


for name, content, *parts in (
    ("empty_x_between_tabs", "0\t10\t20\t0\n0.04\t\t200\t1\n", "line 2", "column 2 is empty, but x", "separator=space"),
    ("empty_x_in_the_first_row", "0\t\t200\t1\n0.04\t10\t20\t0\n", "line 1", "column 2 is empty, but x"),
    ("empty_x_with_no_line_break", "0\t10\t20\t0\n0.04\t\t200\t1", "line 2", "column 2 is empty, but x"),
    ("empty_x_of_three", "0\t10\t20\n0.04\t\t200\n", "line 2", "column 2 is empty, but x"),
    ("empty_y_between_tabs", "0\t10\t20\t0\n0.04\t100\t\t1\n", "line 2", "column 3 is empty, but y"),
    ("empty_time_between_tabs", "0\t10\t20\t0\n\t100\t200\t1\n", "line 2", "column 1 is empty, but the time"),
    ("empty_x_under_a_header", "t\tx\ty\tbuttons\n0\t\t200\t1\n", "line 2", "column 2 is empty, but x"),
    ("empty_x_with_decimal_commas", "0,5\t\t200\t1\n", "line 1", "column 2 is empty, but x"),
    ("empty_y_between_commas", "y,x,t\n1,1,0\n,1,1", "line 3", "column 1 is empty, but y"),
    ("a_header_that_tabs_line_up", "t\t\tx\ty\n0.033333\t1\t2\t0\n", "line 2", "column 2 has '1'"),
    ("an_error_value_for_x", "0,1,1\n1,#REF!,1\n", "line 2", "x is '#REF!' in column 2", "formula"),
    ("an_error_value_among_words", "0 1 1\n1 1 #DIV/0!\n", "line 2", "y is '#DIV/0!' in column 3"),
    ("a_damaged_first_row", "n/a,1,1\n1,1,1\n", "line 1", "the time is 'n/a'"),
    ("a_damaged_size", f"size;1920x1080\n{HEADER}{CSV}", "line 1", "1920 1080"),
    ("a_header_without_time", "frame,x,y\n0,1,1\n", "line 1", "no column for the time"),
    ("a_header_of_unknown_names", "a,b,c\n0,1,1\n", "line 1", "'a'", "seconds x y"),
    ("two_columns_for_x", "t,x,y,screen_x\n0,1,1,1\n", "line 1", "columns 2 and 4"),
    ("unquoted_decimal_commas", "t,x,y\n0,5,1,1\n", "line 2", "column 4 has '1'", "in quotes"),
    ("a_comma_of_either_kind", '0,1,1\n1,"1,104",1\n', "line 2", "x is '1,104' in column 2", "thousands"),
    ("a_point_of_either_kind", "0;1.104;1\n0,5;1;1\n", "line 1", "x is '1.104' in column 2", "thousands"),
    ("a_space_of_either_kind", f"0 1{NBSP}104 20\n", "line 1", "'1<no-break space>104'", "one number or two"),
    ("a_hidden_character", "0 1\u200b0 20\n", "line 1", "'1<U+200B>0'"),
    ("latin_1", b"0 10\xa020 0\n", "line 1", "'10<0xA0>20'", "UTF-8"),
    ("a_row_below_a_cell_of_two_lines", 't,x,y,note\n0,1,1,"a\r\nb"\n1,left,1,\n', "line 4", "x is 'left'"),
    ("a_total", f"{HEADER}{CSV}Total,3,3", "line 5", "the time is 'Total'"),
    ("text_that_it_quotes_as_text", "0 1 1 0 größe%s%n\x1b[1m\n", "line 1", "'größe%s%n?[1m'"),
):
    fate.add(f"cursor_sheets.refuses_{name}", refuses_track, content, *parts)


def warns(content, *parts, options=""):
    (warning,) = warnings(content, options)
    same([part for part in parts if part not in warning], [], f"what {warning!r} lacks")


def leaves_out_a_row(value):
    for text, separator in ((CLEAN, " "), (TSV, "\t"), (CSV, ",")):
        content = text.replace("\n", "\n" + f"{value}{separator}5{separator}5\n" * 2, 1)
        same(states(content), WANTED)
        warns(content, "line 2 (and 1 more)", f"'{value}'")


for number, value in enumerate(("#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NV", "#¡VALOR!")):
    fate.add(f"cursor_sheets.warns_of_error_value_{number}", leaves_out_a_row, value)


@test
def error_values_are_told_from_comments():
    warns('0,1,1\n"#N/A","1","1"\n', "line 2", "'#N/A'")
    warns("0\t1\t1\n#####\t1\t1\n", "line 2", "'#####'")
    warns("0\t1\t1\t#NUM!\n", "line 1", "'#NUM!'", "the rest of the row")
    same(warnings("#####\n#TODO! check\n# N/A\n#N/A means none\n#1/2\n#0 1 1\n0 1 1 #left\n"), [])


@test
def plain_lines_keep_their_meaning():
    """Tabs may line up columns, comments may look like headers, and names may have any sign but a space or #."""
    for content in (
        CLEAN.replace(" ", "\t\t"),
        "\t" + TSV.replace("\n", "\n\t"),
        TSV.replace("0\t", "0\t\t", 1),
        TSV.replace("0\t10\t20\t0\tdefault", "0\t10\t\t20\t0"),
        "# x,y,time\n# y x t\n" + CLEAN,
        f'shape "a,b;{NBSP}c rgba 1 1 0 0 /wAA/w==\n' + CLEAN.replace("default", f'"a,b;{NBSP}c'),
    ):
        reads(content)
    same(column(played(new_file("0 1.104 1\n"), 1), "x"), [1.104])


@test
def doubtful_tabs_are_padding_and_are_warned_of():
    for content in (
        "0\t1\t1\n0.04\t\t200\t1\n",
        "0.000000\t1\t1\t0\n0.04\t\t200\t1\n",
        "0\t\t200\t1\n",
        "0\t1\t1\t0\n0.04\t\t200\t1\n9 1 1\n",
    ):
        same(states(content)[1][:2], ("200", "1"))
        warns(content, "column 2 is empty", "separator=space", "separator=tab")
        same(warnings(content, ":separator=space"), [])
        refused(Job(FRAME, f"cursor_track={new_file(content)}:separator=tab", on_gpu=False), "column 2 is empty")
    same(states("0\t10\t20\t0\n0.04\t\t200\t1\n", ":separator=space")[1][:2], ("200", "1"))


@test
def a_track_that_misses_the_video_is_warned_of():
    unix = ("1700000000.000 to 1700000002.000 s", "offset=1700000000.000")
    for times, *parts in (
        ((1_700_000_000, 1_700_000_001, 1_700_000_002), *unix),
        ((1_700_000_000_000, 1_700_000_001_000, 1_700_000_002_000), *unix),
        ((-9, -8, -7.5), "-9.000 to -7.500 s", "offset=-9.000"),
        ((0, 40, 80), "0.000 to 80.000 s", "offset=0", "time_unit=ms"),
        ((0, 40000, 80000), "0.000 to 80000.000 s", "offset=0", "time_unit=ms or us"),
    ):
        warns(timed(*times), "the video from 0.000 to 0.080 s", *parts)
        same(warnings(timed(*times), ":offset=0"), [])


@test
def a_short_look_at_a_good_track_is_not_warned_of():
    same(warnings("".join(f"{n / 10} {n} 0\n" for n in range(1000))), [])
    same(warnings(timed(0, 5, 10)), [])
    same(warnings(timed(0, 40, 80), ":time_unit=s"), [])
    same(warnings("5 1 1\n"), [])


@test
def a_table_is_never_replaced():
    table = new_file(HEADER + CSV)
    refused(Job(FRAME, f"cursor_track={table}:mode=write", on_gpu=False), "is not a track")
    same(table.read_text(), HEADER + CSV)
