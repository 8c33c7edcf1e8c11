"""What serves teaching only: the editions of the lessons, their illustrations, and clips to practise on."""
