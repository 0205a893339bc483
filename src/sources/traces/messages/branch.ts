/** The nodes from the root of a tree of edits down to one leaf. A cycle ends the walk. */
export function branchTo<Node>(leaf: Node | undefined, parentOf: (node: Node) => Node | undefined): Node[] {
  const nodes = new Set<Node>();
  for (let node = leaf; node !== undefined && !nodes.has(node); node = parentOf(node)) nodes.add(node);
  return [...nodes].reverse();
}
