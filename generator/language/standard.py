"""Which of C++'s standard headers a file's code needs, as far as its names tell."""

import re

# <iostream> is not here, since it also holds an object that is initialised at start-up. Like any header that is not,
# it is never left out of an edit.
_NAMES = {
    "algorithm": "sort stable_sort partial_sort nth_element find find_if find_if_not count count_if copy "
    "copy_n copy_if fill fill_n transform reverse unique remove remove_if replace equal lower_bound upper_bound "
    "binary_search min max min_element max_element minmax clamp all_of any_of none_of for_each search shuffle "
    "rotate is_sorted mismatch",
    "array": "array",
    "atomic": r"atomic\w* memory_order\w*",
    "bitset": "bitset",
    "chrono": r"chrono\w*",
    "complex": "complex polar",
    "condition_variable": r"condition_variable\w* cv_status",
    "deque": "deque",
    "filesystem": "filesystem",
    "fstream": r"w?[io]?fstream filebuf",
    "functional": "function bind placeholders c?ref reference_wrapper hash less greater equal_to plus invoke mem_fn",
    "future": r"future\w* shared_future promise async launch packaged_task",
    "iomanip": "setw setfill setprecision put_time quoted",
    "limits": "numeric_limits",
    "list": "list",
    "locale": "locale use_facet",
    "map": "map multimap",
    "memory": r"(unique|shared|weak)_ptr make_(unique|shared) \w+_pointer_cast enable_shared_from_this allocator\w*",
    "mutex": r"\w*mutex lock_guard unique_lock scoped_lock call_once once_flag (adopt|defer)_lock",
    "numeric": "accumulate iota inner_product partial_sum gcd lcm reduce",
    "optional": "optional nullopt make_optional",
    "queue": "queue priority_queue",
    "random": r"mt19937\w* random_device \w+_distribution \w+_engine seed_seq",
    "regex": r"(basic_|w)?regex\w* w?[cs](sub_)?match w?[cs]regex_\w+",
    "set": "set multiset",
    "sstream": r"w?[io]?stringstream stringbuf",
    "stack": "stack",
    "stdexcept": r"(runtime|logic|range|length|domain|overflow)_error out_of_range invalid_argument",
    "string": r"(basic_|w|u16|u32)?string to_string sto(i|l|ll|ul|ull|f|d) getline",
    "string_view": "string_view",
    "thread": "thread this_thread",
    "tuple": "tuple make_tuple tie ignore",
    "unordered_map": "unordered_map unordered_multimap",
    "unordered_set": "unordered_set unordered_multiset",
    "variant": "variant visit monostate holds_alternative get_if",
    "vector": "vector",
    # Any of the others brings these.
    "utility": r"move forward swap pair make_pair get begin end size_t ptrdiff_t nullptr_t declval initializer_list "
    r"is_\w+ (remove|add)_\w+ enable_if\w* decay\w* conditional\w* (true|false)_type",
}
_HEADER_OF = re.compile("|".join(f"(?P<{header}>{names.replace(' ', '|')})" for header, names in _NAMES.items()))
_QUALIFIED = re.compile(rb"std::(?<!\wstd::)(\w+)")
# Code often leaves these to come with whichever header it includes.
_FROM_C = re.compile(rb"u?int(\d+|ptr)_t|size_t|NULL|errno|mem(cpy|set|cmp|move)|str(len|n?cmp)|s?n?printf|abs|free")
_EVERY_C_HAS = "assert ctype errno inttypes limits math stdarg stdbool stddef stdint stdio stdlib string time"

KNOWN = frozenset(_NAMES)
OF_C = frozenset(f"{name}.h" for name in _EVERY_C_HAS.split())
BASIC = "utility"
# Stands for a name that the table lacks.
ANY = "?"


def headers_needed(text: bytes, words: set[bytes]) -> list[str]:
    """The standard headers that some code needs."""
    qualified = set(_QUALIFIED.findall(text))
    found = {_header_of(word) for word in qualified}
    if b"using namespace std" in text:  # then any word may be one of their names
        found.add(ANY)
    if any(map(_FROM_C.fullmatch, words)):
        found.add(BASIC)
    return sorted(found)


def _header_of(name: bytes) -> str:
    match = _HEADER_OF.fullmatch(name.decode(errors="replace"))
    return (match and match.lastgroup) or ANY


def is_standard_cpp(name: str) -> bool:
    """Whether a header is named as those of C++'s standard library are: `vector`, `string_view`."""
    return name.replace("_", "").isalpha() and name.islower()
