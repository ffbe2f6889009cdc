// The server's requests and answers. URLs are relative, so that they carry the page's token.
export interface Point {
  pipeline: number;
  source?: string;
  step?: number;
  layer?: string;
}
export interface Problem {
  line?: number;
  column?: number;
  width?: number;
  warning?: boolean;
  message: string;
  hint?: string;
}
export interface Column {
  name: string;
  type: string;
}
interface Counts {
  in: number;
  out: number;
}
export interface Report {
  pipelines:
    | {
        name: string;
        number: number;
        steps: (Counts & { label: string; step?: number; source?: string; expected?: number })[] | null;
        layers: (Counts & { name: string })[] | null;
      }[]
    | null;
}
export interface Outcome {
  problems: Problem[];
  report?: Report;
  holds?: { key: string; label: string }[];
}
export type Bounds = [number, number, number, number];
export interface Rows {
  id: string;
  count: number;
  columns: Column[];
  geometry: boolean;
  crs: string;
  more: boolean;
  distorted: boolean;
  bounds: Bounds | null;
  /** Why the rows are on a plain plane, not on the globe. */
  plain?: string;
}
export type Preview = Outcome & { rows?: Rows; beneath?: Rows };
export interface Row {
  row: number;
  cells: (string | null)[];
  bounds: Bounds | null;
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const isConflict = (error: unknown): error is Refusal => error instanceof Refusal && error.status === 409;

export async function request(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch("api/" + path, init).catch((error: unknown) => {
    throw error instanceof TypeError ? new Error("The editor's server does not answer. Is gander serve still running?") : error;
  });
  if (!response.ok) throw new Refusal(response.status, (await response.text()).trim());
  return response;
}

export const withQuery = (path: string, query: Record<string, string>) => `${path}?${new URLSearchParams(query).toString()}`;

export async function get<T>(path: string, signal: AbortSignal | null = null): Promise<T> {
  return (await request(path, { signal })).json() as Promise<T>;
}

export async function post<T>(path: string, body: unknown, signal: AbortSignal | null = null): Promise<T> {
  return (await request(path, { method: "POST", body: JSON.stringify(body), signal })).json() as Promise<T>;
}
