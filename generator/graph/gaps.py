"""Says, in a sentence with the cure, why some of a file's includes may be missing."""

from generator.graph.lookup import display_path
from generator.graph.model import File, Gap, Reason

LEFT_OUT = "Doxygen left out any file that has neither documentation nor a listing. Run it with EXTRACT_ALL=YES."
NOT_LISTED = (
    "The input has no whole index of its files, so some may be missing. Give Doxygen's whole html or xml folder."
)
NOT_FOLLOWED = "To follow an include under #if, define its macros: with -D for code, or in Doxygen's PREDEFINED."

_SENTENCES: dict[Reason, str] = {
    "external": "{place} is an external header, so what it includes is unknown. To see inside, add it to the input.",
    "unreadable": "{place} may include more, because {text} is missing or damaged. Run Doxygen again.",
    "untold": "Nothing in the input tells what {place} includes. Give Doxygen's whole html folder, made with "
    "EXTRACT_ALL=YES and SHOW_INCLUDE_FILES=YES, or its XML.",
    "pictures": "{place} is known only from pictures, which do not show all that it includes. Give Doxygen's whole "
    "html folder, made with EXTRACT_ALL=YES and SHOW_INCLUDE_FILES=YES, or its XML.",
    "unnamed": "{place} may include external headers, which maps do not name. Give Doxygen's whole html folder, or "
    "its XML.",
    "unreported": "{place} has `{text}`, which Doxygen did not report. Write a plain #include outside any @cond. "
    "Doxygen needs MACRO_EXPANSION=YES for a macro, and EXTENSION_MAPPING for a file of an unusual ending.",
    "undecided": "{place} has `{text}` under an #if, and no page that says whether Doxygen followed it. Run Doxygen "
    "with EXTRACT_ALL=YES.",
    "namesake": "{place} includes {text}, which could be one of several files. Write more of its path, or set "
    "Doxygen's EXTRACT_ALL=YES and INCLUDE_PATH.",
    "no listing": "{place} has no source listing, so includes that Doxygen skipped, as under #if, cannot be seen. "
    "Give Doxygen's whole html folder, made with SOURCE_BROWSER=YES, or its XML, made with XML_PROGRAMLISTING=YES.",
    "lost listing": "The source listing of {place} is missing or damaged, so includes that Doxygen skipped, as under "
    "#if, cannot be seen. Run Doxygen again, and keep its listings.",
    "unstated": "The saved graph may lack some of what {place} includes. Make it again from Doxygen's output.",
}


_FOR_CODE: dict[Reason, str] = {
    "unreadable": "What {place} includes is unknown, because {text}.",
    "unreported": "{place} has `{text}`, and the macro's value is not certain. Give it with -D, or give a "
    "compile_commands.json with -p.",
    "namesake": "{place} includes {text}, which may be the project's or another of that name. Name its folder with -I, "
    "or give a compile_commands.json with -p.",
}


def explain(file: File, gap: Gap) -> str:
    path = display_path(file)
    sentence = (_FOR_CODE.get(gap.reason) if file.is_scanned else None) or _SENTENCES[gap.reason]
    return sentence.format(place=f"{path}:{gap.line}" if gap.line else path, text=gap.text)
