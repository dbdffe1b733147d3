"""Lists of edges and of vertices, from whatever holds them in Python."""

import contextlib
import csv
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from . import _native
from ._arrays import NUMPY, Array, adopt, library_of
from ._call import Call, is_file

_COLUMN_OPTIONS = ("source_column", "target_column", "weight_column", "ids")
_SURVEYED_ROWS = 1000


def column_names(table: Any) -> list[Any] | None:
    """Of a data frame, a dictionary of columns or an array of records. Anything else has none."""
    if isinstance(table, Mapping):
        return list(table)
    if isinstance(table, np.ndarray):
        return table.dtype.names and list(table.dtype.names) or None
    return list(table.columns) if hasattr(table, "columns") else None


def column_of(table: Any, name: Any) -> Array:
    """On the GPU if it is there, and holds numbers."""
    column = table[name]
    if hasattr(column, "to_cupy") and column.dtype.kind in "biuf":
        return column.to_cupy()
    if hasattr(column, "to_numpy"):
        return column.to_numpy()
    return column if library_of(column) is not NUMPY else np.asarray(column)


def _holds_names(items: Any) -> bool:
    if library_of(items) is not NUMPY:
        return False
    items = np.asarray(items)
    return items.dtype.kind in "US" or items.dtype.kind == "O" and any(isinstance(one, str) for one in items.flat[:1])


def _names(items: Any, label: str) -> list[str]:
    names = [one.decode() if isinstance(one, bytes) else one for one in np.asarray(items).tolist()]
    if not all(isinstance(one, str) and "\0" not in one and one.encode(errors="replace").decode() == one
               for one in names):
        raise ValueError(f"{label}: a name is missing, or is not plain text")
    return names


def _add_list(call: Call, name: str, items: Any, dtype: str, label: str) -> Array:
    array = call.add(name, items, dtype, label)
    if array.ndim != 1:
        raise ValueError(f"{label}: has the shape {tuple(array.shape)}, where a list is expected")
    return array


def _add_ends(call: Call, name: str, sources: Any, targets: Any, weights: Any) -> None:
    named = _holds_names(sources) or _holds_names(targets)
    for side, ends in (f"{name}.sources", sources), (f"{name}.targets", targets):
        if named:
            places: dict[str, int] = {}
            texts = ends if _holds_names(ends) else library_of(ends).to_numpy(adopt(ends, name)[1]).astype(str)
            ends = np.array([places.setdefault(one, len(places)) for one in _names(texts, name)], np.int64)
            call.texts[side] = list(places)
        _add_list(call, side, ends, "int64", name)
    if weights is not None:
        _add_list(call, f"{name}.weights", weights, "float64", "weights")


@contextlib.contextmanager
def _first_rows(names: list[Any], columns: list[Array]) -> Iterator[str]:
    """The name of a CSV file."""
    with tempfile.NamedTemporaryFile("w", newline="", encoding="utf-8", errors="replace") as file:
        writer = csv.writer(file, lineterminator="\n")
        if any(isinstance(name, str) for name in names):
            writer.writerow(names)
        heads = [library_of(column).to_numpy(column[:_SURVEYED_ROWS]) for column in columns]
        writer.writerows(zip(*[head.astype(str) if head.dtype.kind in "mM" else head.tolist() for head in heads]))
        file.flush()
        yield file.name


def _add_table(call: Call, name: str, table: Any, names: list[Any], options: dict[str, Any]) -> None:
    """The program's reader chooses the columns, from the header and the first rows."""
    columns = [column_of(table, one) for one in names]
    if any(column.ndim != 1 for column in columns):
        raise ValueError(f"{name}: each column must be a list, with a name of its own")
    survey = Call(like=library_of(columns[0]) if columns else None)
    with _first_rows(names, columns) as file:
        survey.aliases[file] = name
        survey.set({key: options.pop(key, None) for key in _COLUMN_OPTIONS})
        survey.set({"graph": file, "bipartite": options.get("bipartite"),
                    "header": "yes" if any(isinstance(one, str) for one in names) else "no"})
        found = survey.run(_native.Task("graph"), "survey").counts()
    sources, targets, weights = (columns[found[role] - 1] if found[role] else None
                                 for role in ("source", "target", "weight"))

    def as_found(ends: Array) -> Array:
        if _holds_names(ends) == bool(found["named"]):
            return ends
        return library_of(ends).to_numpy(ends).astype(str if found["named"] else np.int64)

    _add_ends(call, name, as_found(sources), as_found(targets), weights)
    if found["undirected"] and not options.get("directed"):
        options["undirected"] = True


def add_edges(call: Call, name: str, edges: Any, weights: Any = None, options: dict[str, Any] | None = None) -> None:
    """From a table, from (sources, targets), or from an array with two rows or columns. It takes those of a graph's
    `options` that say how to read them."""
    options = {} if options is None else options
    names = column_names(edges)
    if names is not None:
        if weights is not None:
            raise ValueError("weights: a table has them in a column, which weight_column names")
        return _add_table(call, name, edges, names, options)
    form = options.pop("format", None)
    if isinstance(edges, tuple) and len(edges) == 2 and form is None:
        return _add_ends(call, name, edges[0], edges[1], weights)
    array = np.asarray(edges) if _holds_names(edges) else adopt(edges, name)[1]
    shape = tuple(array.shape)
    if form == "adjacency-matrix" and len(shape) == 2 and shape[0] == shape[1] and weights is None:
        library = library_of(array)
        sources, targets = (library.from_numpy(ends) for ends in library.to_numpy(array).nonzero())
        call.counts[f"{name}.order"] = shape[0]
        return _add_ends(call, name, sources, targets, array[sources, targets])
    if len(shape) == 2 and shape[0] == 2 and (form == "edge-index" or form is None and not isinstance(edges, list)):
        return _add_ends(call, name, array[0], array[1], weights)
    has_pairs = len(shape) == 2 and shape[1] == 2 and form in (None, "edges")
    if has_pairs and (shape[0] != 2 or form or isinstance(edges[0], tuple)):
        return _add_ends(call, name, array[:, 0], array[:, 1], weights)
    if len(shape) == 2 and shape[0] == 2 and shape[1] != 2 and form is None:
        return _add_ends(call, name, array[0], array[1], weights)
    raise ValueError(f"{name}: has the shape {shape}; give two rows with format='edge-index', two columns with "
                     "format='edges', or a square with format='adjacency-matrix'")


def add_vertices(call: Call, name: str, vertices: Any, all_ids: Array | None = None) -> None:
    """From a file, ids, names or a mask. With `all_ids`, also from weights: one for each of those, or a dictionary."""
    call.set({name: vertices if is_file(vertices) else name})
    if is_file(vertices):
        return
    if all_ids is not None and isinstance(vertices, Mapping):
        _add_list(call, f"{name}.weights", list(vertices.values()), "float64", name)
        vertices = list(vertices)
    if isinstance(vertices, (set, frozenset)):
        vertices = sorted(vertices)
    if _holds_names(vertices):
        call.texts[name] = _names(np.ravel(vertices), name)
        return
    library, array = adopt(vertices, name)
    if all_ids is not None and library.kind(array) == "f" and f"{name}.weights" not in call.arrays:
        _add_list(call, f"{name}.weights", array, "float64", name)
        array = all_ids
    elif library.kind(array) == "b":
        call.counts[f"{name}.mask"] = 1
    _add_list(call, name, array, "int64", name)
