// The bundler gives such a file's text.
declare module "*.csv" {
  const text: string;
  export default text;
}
