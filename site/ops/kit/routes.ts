// What each route takes and answers, read from the types that `npm run build:api-types` generates.
import type { paths } from "../../../dist/api-types.d.ts";
import type { Page } from "../../../shared/lib/paging.ts";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

type Operation<M extends Method, P extends keyof paths> = paths[P][Lowercase<M>];

/** The paths that accept a method. */
export type PathFor<M extends Method> = {
  [P in keyof paths]: Operation<M, P> extends { responses: unknown } ? P : never;
}[keyof paths];

type Given<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;

/** Query values often come from the page's own address, so their names are checked here and their values by the server. */
type AsText<Query> = { [Name in keyof Query]: string | number | boolean };

type ParametersOf<O> = O extends { parameters: { path?: infer Path; query?: infer Query } }
  ? Given<Path> & AsText<Given<Query>>
  : never;

type BodyOf<O> = O extends { requestBody: { content: infer Content } } ? { body: Content[keyof Content] } : unknown;

/** A route's path parameters and query parameters, by name, and its `body`. */
export type RouteInput<M extends Method, P extends keyof paths> = ParametersOf<Operation<M, P>> &
  BodyOf<Operation<M, P>>;

/** The input as a last argument, which may be left out when nothing in it is required. */
export type InputArgument<M extends Method, P extends keyof paths> =
  Record<never, never> extends RouteInput<M, P> ? [input?: RouteInput<M, P>] : [input: RouteInput<M, P>];

type ContentOf<Response> = Response extends { content: infer Content } ? Content[keyof Content] : undefined;

/** What a route answers when it succeeds. */
export type RouteOutput<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { responses: infer Responses }
    ? ContentOf<Responses[keyof Responses & (200 | 201 | 202 | 204)]>
    : never;

/** The paths that answer a GET with one page of a list. */
export type ListPath = {
  [P in PathFor<"GET">]: RouteOutput<"GET", P> extends Page<unknown> ? P : never;
}[PathFor<"GET">];
