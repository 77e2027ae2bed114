// What any source's imports give. Once Vite has compiled an import, shadergen-env.d.ts has its own declarations.

declare module "*?wgsl" {
  const code: string;
  export default code;
  /** A program's vertex shader, if that is a file of its own. */
  export const vertex: string | null;
  /** The shaders of a picture's passes, in order. */
  export const passes: string[];
  export const reflection: Record<string, any>;
}

declare module "*?gles300" {
  export { default, passes, reflection, vertex } from "source?wgsl";
}

// A twin's names are those of its source.
declare module "*?js";

declare module "*?webgl" {
  export interface Options {
    parameters?: Record<string, unknown>;
    [other: string]: unknown;
  }
  export interface Controls {
    time: number;
    paused: boolean;
    has(name: string): boolean;
    get(name: string): number[];
    set(parameters: Record<string, unknown>, mesh?: object, index?: number): void;
    reset(): void;
    dispose(): void;
  }
  export type Player = Controls & { readonly canvas: HTMLCanvasElement; draw(): void; [other: string]: any };

  export function mount(canvas: HTMLCanvasElement, options?: Options): Promise<Player>;
  export function create(hostOrOptions?: object, options?: Options): Promise<any>;
  export function loadGeometry(): Promise<any>;
  export function load(host?: object): Promise<any>;
  export function generate(host: object, options?: Options): Promise<any>;
  export const asset: { size: number[]; format: string; mipmaps: boolean };
  export const shader: { code: string; reflection: Record<string, unknown> };
  export { default, reflection } from "source?wgsl";
}

declare module "*?webgpu" {
  export * from "source?webgl";
  export { default } from "source?wgsl";
  export function defaultDevice(): Promise<any>;
  export const workgroupSize: readonly [number, number, number];
}

declare module "*?three" {
  import type { Options } from "source?webgl";

  export { type Controls, type Options, asset, default, load, loadGeometry, reflection, shader } from "source?webgl";
  export type Material = any;
  export type Sky<M = Material> = any;
  export function createMaterial(options?: Options): Promise<Material>;
  export function createSky(options?: Options): Promise<Sky>;
  export const uniforms: Record<string, { value: any }>;
}

declare module "*?nodes" {
  export { createMaterial, createSky } from "source?three";
  export function createNodes(options?: import("source?webgl").Options): Promise<any>;
}
