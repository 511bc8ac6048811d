"""What a student is asked about a proven line. It names the code, but not what it should become."""

from grader.engine.repair.source import Edit

_QUESTIONS = {
    "argument": "Does this call get the arguments that it needs, and no others? Look at `{}`.",
    "arithmetic": "Work out `{}` by hand for this input. Is that the value that you meant?",
    "assignment": "When this line runs a second time, what should become of the earlier value?",
    "best": "If this line runs again, should the new value always take the place of the old one?",
    "bound": "A range has two ends. Which values outside it get past `{}`?",
    "brackets": "What type does `{}` make? A list, a set and a tuple are never equal to one "
    "another, and they allow different things.",
    "branch": "Can more than one of these branches apply at once? Which of them then run?",
    "call": "Is `{}` called here, or only named?",
    "call-or-index": "Round brackets call a function, and square ones pick an item. Which does "
    "`{}` need?",
    "comparison": "For which values is `{}` true? Try those at the very edge.",
    "condition": "Is `{}` really part of this test? Think of a case that only it decides.",
    "constant": "Is `{}` the right value here? Follow this input by hand, and see the docstring.",
    "copy": "This line uses the collection itself, and not a copy. What else changes it, "
    "or reads it after it has changed?",
    "default": "Python makes the default in `{}` only once. What does it hold at the second call?",
    "direction": "In which order does `{}` come out, and which order is asked for?",
    "emptiness": "Is `{}` right for every kind of empty value? `[]`, `()` and None all differ.",
    "empty": "What happens here the first time, or when there is nothing there?",
    "empty-input": "What does the function do from here on when `{}` is empty? What should it "
    "give back then?",
    "empty-item": "Look at the last items of `{}`. Does each of them belong there?",
    "end": "Which end does `{}` work on, and in which order do the items then come out?",
    "exit": "How much does `{}` end: this round, the loop, or the function? What is never tried?",
    "extra": "Work out `{}` piece by piece. Is every piece of it needed?",
    "first-value": "What does `{}` hold before this loop has given it a value?",
    "goes-on": "When this branch is done, what runs next? Should it?",
    "guard": "Follow this input by hand to `{}`. Should it run every time that it does now?",
    "hidden": "This function uses the name `{}` for two things. Which of them does it mean here?",
    "how-many": "Which items does `{}` hold, and how many? Which are asked for?",
    "import": "Where does `{}` come from?",
    "in-place": "Methods such as `sort` and `append` change the collection and give None. "
    "What is the value here?",
    "indent": "How often does this line run? Look at which block its indent puts it in.",
    "left-out": "Does `{}` hold all that it should at this point?",
    "logic": "Say `{}` in words. Is it true in just the cases that you mean?",
    "method": "What exactly does `{}` do? Try it by itself on a small example.",
    "misspelling": "`{}` is a misspelling. Compare it with the name that you mean.",
    "name": "Is `{}` the right thing to use here? Say in words what this line needs.",
    "needless": "What is this line for? Think of an input on which it runs, and what would "
    "happen without it.",
    "no-return": "What does the function give back when it gets to the end of this block?",
    "not-advanced": "Something is missing next to this line. What has to happen to `{}` before "
    "the next round?",
    "not-counted": "Something is missing next to this line. Does `{}` get to count every step, "
    "just once?",
    "not-recorded": "Something is missing next to this line. What should `{}` know by this point?",
    "one-off": "Work out `{}` by hand for a small input. Is it just right, or off by one?",
    "one-pass": "Follow this loop by hand. Is `{}` finished after one pass through it?",
    "order": "Are the parts of `{}` in the right order?",
    "pairwise": "What does Python do with two tuples in `{}`? Try it by itself, on two pairs.",
    "part": "What does `{}` hold here: what is needed, or something that contains it?",
    "place": "Does this line run at the right moment? What should have happened before it,"
    " and what only after?",
    "positions": "Does `{}` deal in the items themselves, or in their positions? Which are "
    "needed here?",
    "reset": "What does `{}` still hold from the time before, when the code gets here?",
    "scope": "This function assigns to `{}`. Whose variable is that: its own, or the outer one?",
    "shared-row": "How many different rows does `{}` make? Change one, and print them all.",
    "shrinking": "`{}` is worked out once, before the loop starts. What becomes of the later "
    "positions when an item is removed?",
    "sign": "Can `{}` be negative? What happens then?",
    "sort-key": "What does `{}` compare the items by, first and in a tie? What should it?",
    "swap": "After `{}`, where is the old value that the next line needs?",
    "table": "Write these items out one by one. Is each there once, and none missing?",
    "test": "Follow this input by hand to `{}`. Is there more that should decide here?",
    "type": "Look at what `{}` holds, and in what kind of value. Is that what is needed here?",
    "undo": "Something is missing next to this line. Does `{}` still hold something that "
    "no longer belongs there?",
    "unordered": "In which order does `{}` keep its items? Does the order matter here?",
    "unused": "Where does the value go that this line works out?",
    "whose-method": "A method belongs to a value, and is written after it. Which value is `{}` "
    "to work on?",
    "wrapping": "Is `{}` taken as one item here, or as a collection of items?",
}
_LONGEST_QUOTE = 100


def question(edit: Edit) -> str:
    quoted = " ".join(edit.about.split())
    if len(quoted) > _LONGEST_QUOTE:
        quoted = f"{quoted[: _LONGEST_QUOTE - 4]} ..."
    return _QUESTIONS[edit.kind].format(quoted)
