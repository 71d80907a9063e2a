// The part of an address after "#" never reaches a server, and would be lost at the identity
// provider. So this adds it to the page that the sign-in leads on to.
const link = document.getElementById("provider");
const address = new URL(link.href);
address.searchParams.set("next", (address.searchParams.get("next") ?? "/") + location.hash);
link.href = address;
