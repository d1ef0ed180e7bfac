"""Connected components of an undirected graph."""

from collections.abc import Callable, Iterable


def find_connected_components[Node](
    nodes: Iterable[Node], get_neighbours: Callable[[Node], Iterable[Node]]
) -> list[list[Node]]:
    """Return the components that contain any of `nodes`, each in breadth-first order from its first node.

    `get_neighbours` returns the nodes adjacent to a node, which need not be in `nodes`.
    """
    visited: set[Node] = set()
    components = []
    for root in nodes:
        if root not in visited:
            visited.add(root)
            components.append(component := [root])
            for node in component:
                for neighbour in get_neighbours(node):
                    if neighbour not in visited:
                        visited.add(neighbour)
                        component.append(neighbour)
    return components
