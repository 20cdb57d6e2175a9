export { aligned } from "../../kernel/aligned.ts";
export { stateOfFrame } from "./from-frame.ts";
export type { DescribedCluster } from "./from-observer.ts";
export { groupLines } from "./group-lines.ts";
export type { ClusterState } from "./state.ts";
export type { Cell, Table, TableColumn, TableRow } from "./table.ts";
export { consumedBy, operatorTables } from "./tables.ts";
export { topicLines } from "./topic-lines.ts";
