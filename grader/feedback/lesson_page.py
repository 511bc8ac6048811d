"""A lesson as one page that needs nothing else."""

from markupsafe import Markup

from grader.feedback.lesson import as_html, title_of
from grader.feedback.pages import render


def lesson_page(lesson: str, answers: bool = False) -> str:
    return render("lesson.html", title=title_of(lesson), lesson=Markup(as_html(lesson, answers)))
