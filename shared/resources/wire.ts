import * as z from "zod";

// Real objects can omit almost any field, so a wire schema requires only those that identify the object.
export const optionalText = z.string().optional();
export const count = z.number().optional();
export const flag = z.boolean().optional();
export const texts = z.array(z.string()).optional();
export const optionalObject = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).optional();
export const rows = <Shape extends z.ZodRawShape>(shape: Shape) => z.array(z.object(shape)).optional();

/** For a field that no schema governs: a value of another type is dropped, and the object kept. */
export const lenient = <Schema extends z.ZodType>(schema: z.ZodOptional<Schema>) => schema.catch(undefined);
