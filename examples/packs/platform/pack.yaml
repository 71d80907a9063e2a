name: platform
version: "1.0"
description: How every service of a fictional company is changed and shipped
